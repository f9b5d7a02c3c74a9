# A letter fills with beads, holds them asleep, and drops them through the floor of every stroke.
frames: 132
colliders:
  - name: letter
    image: r.svg
    size: [0.4, 0.48]
    depth: 0.06
    position: [0, 0.5, 0]
    faces: inner
    open: {side: bottom, at: 3.5, over: 0.3, width: 150}
  - {name: floor, plane: {}, friction: 0.6}
particles:
  - name: beads
    size: {between: [8 mm, 11 mm]}
    emitters:
      # Births are clipped to the letter, and refused once it is full.
      - {rate: 9000, active: [0, 1], box: [[-0.2, 0.26, -0.03], [0.2, 0.74, 0.03]]}
      - {rate: 12000, active: [1, 2.8], box: [[-0.2, 0.62, -0.03], [0.2, 0.72, 0.03]]}
    packing: {enabled: true, sleep: true}

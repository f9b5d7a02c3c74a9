# Sand runs through an hourglass at a steady rate; then the glass is turned over.
frames: 144
colliders:
  - name: glass
    image: glass.svg
    size: [0.2, 0.4]
    depth: 0.04
    faces: inner
    friction: 0.2
    keys:
      - {time: 3.2, rotation: [0, 0, 0]}
      - {time: 4.2, rotation: [0, 0, 180]}
particles:
  - name: sand
    size: {between: [5 mm, 6 mm]}
    emitters: [{pulse: 5000, box: [[-0.09, 0.03, -0.02], [0.09, 0.19, 0.02]]}]
    packing: {enabled: true}

# Four people walk into a gusty wind and a shower of hail. The wind goes around them and a wall, and carries the hail.
#
#   mkdir hail && cp jobs/examples/hail.yaml hail/ && python3 jobs/mannequin hail
#   throng run hail/hail.yaml -o hail/shot && throng preview hail/shot -o hail/shot.gif
frames: 48
preroll: 0.5
output: {bodies: true}
self_collision: {thickness: 2 mm, friction: 0.2, layer_ordering: true}

air:
  wind:
    keys:
      - {time: 0, wind: [0.5, 0, -1]}
      - {time: 0.8, wind: [2, 0, -5]}
  turbulence: 1
  grid: {box: [[-2.4, -0.1, -2.8], [2.4, 2.7, 2]], cell: 0.1}

characters:
  - name: mannequin
    body: mannequin.glb
    wears: # from the body outward
      - {name: skirt, mesh: skirt.obj, pins: [{box: [[-1, 1.05, -1], [1, 2, 1]]}]}
      - {name: shirt, mesh: shirt.obj}
      - {name: cape, mesh: cape.obj, pins: [{box: [[-0.08, 1.47, -1], [0.08, 2, 1]]}]}

crowds:
  - name: street
    character: mannequin
    clip: walk
    speed: 1.1
    phase: {between: [0, 1.1]}
    scale: {between: [0.92, 1.05]}
    agents:
      - {position: [-1.3, 0, -1.1]}
      - {position: [-0.5, 0, -1.9]}
      - {position: [0.3, 0, -1.0], wears: [skirt, shirt]}
      - {position: [1.1, 0, -1.7]}

colliders:
  - {name: ground, plane: {}, friction: 0.8, bounce: 0.3}
  - {name: wall, box: {size: [0.2, 1, 2]}, position: [-2, 0.5, -0.6], bounce: 0.3}

particles:
  - name: hail
    size: {between: [10 mm, 18 mm]}
    density: 900
    drag: 0.8
    life: 1.2
    emitters:
      - {rate: 5000, box: [[-2, 2.4, -1.2], [1.4, 2.7, 2]], velocity: [0.5, -6, -1.5], spread: 0.5}
    packing: {enabled: true, bounce: 0.3}

# Six people walk past each other while beads pour into a heap. jobs/quickstart puts the body and clothes beside it.
frames: 72
preroll: 0.5
output: {bodies: true}
self_collision: {thickness: 2 mm, friction: 0.2, layer_ordering: true}
air: {wind: [1, 0, 0], turbulence: 0.5}

characters:
  - name: mannequin
    body: mannequin.glb
    wears: # from the body outward
      - {name: skirt, mesh: skirt.obj, pins: [{box: [[-1, 1.05, -1], [1, 2, 1]]}]}
      - {name: shirt, mesh: shirt.obj}
      - {name: cape, mesh: cape.obj, material: wool, pins: [{box: [[-0.08, 1.47, -1], [0.08, 2, 1]]}]}

crowds:
  - name: street
    character: mannequin
    clip: walk
    speed: 1.1
    phase: {between: [0, 1.1]}
    scale: {between: [0.92, 1.05]}
    agents:
      - {position: [-1.9, 0, -1.6]}
      - {position: [-1.2, 0, 1.4], heading: 180}
      - {position: [-0.4, 0, -2.4], wears: [skirt, shirt]}
      - {position: [0.3, 0, -1.5]}
      - {position: [1.0, 0, 1.2], heading: 180}
      - {position: [1.8, 0, -2.9], wears: [skirt, shirt]}

colliders:
  - {name: ground, plane: {}, friction: 0.8, groups: [default, beads]}

particles:
  - name: beads
    size: 25 mm
    groups: [beads] # they meet the ground, but not the crowd
    emitters:
      - {rate: 4000, box: [[2.65, 0.6, 0.85], [2.95, 0.8, 1.15]], active: [0, 2]}
    packing: {enabled: true, friction: 0.8}

# Two buckets of sand, alike but for cohesion. When the buckets go, the dry sand slumps and the wet sand stands, until a
# ball goes through it.
frames: 84
colliders:
  - {name: floor, plane: {}, friction: 0.9, groups: [dry, wet]}
  - {name: dry_bucket, box: {size: [0.1, 0.5, 0.1]}, position: [-0.2, 0.249, 0], faces: inner, friction: 0,
     active: [0, 1], groups: [dry]}
  - {name: wet_bucket, box: {size: [0.1, 0.5, 0.1]}, position: [0.15, 0.249, 0], faces: inner, friction: 0,
     active: [0, 1], groups: [wet]}
  - name: ball
    sphere: {radius: 0.03}
    groups: [wet]
    keys:
      - {time: 2.2, position: [0.18, 0.11, -0.25]}
      - {time: 2.8, position: [0.18, 0.11, 0.25]}
particles:
  - name: dry
    size: {between: [6 mm, 8 mm]}
    groups: [dry]
    emitters: [{pulse: 4000, box: [[-0.25, 0, -0.05], [-0.15, 0.45, 0.05]]}]
    packing: {enabled: true}
  - name: wet
    size: {between: [6 mm, 8 mm]}
    groups: [wet]
    emitters: [{pulse: 4000, box: [[0.1, 0, -0.05], [0.2, 0.45, 0.05]]}]
    packing: {enabled: true, cohesion: 12, cohesion_range: 1.1}

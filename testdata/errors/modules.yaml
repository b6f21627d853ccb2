params: {TILE: 16}
modules:
  none: {options: [-O3]}
  two: {code: "int x;", binary: k.hsaco}
  absent: {source: absent.hip, defines: {TILE: TILE, 2X: 1}}
  varied:
    code: int x;
    variants:
      - {device: amd, code: int y;}
      - {device: cuda, globals: {}}
      - {code: int z;}
  library:
    library: modules.yaml
    globals: {g: {type: i32}}
steps:
  - launch: {kernel: k, grid: 1, block: 1}
  - launch: {module: library, kernel: k, grid: 1, block: 1}
  - call: {module: varied, function: f}

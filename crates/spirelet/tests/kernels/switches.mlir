// Both kinds of switch, edges that take different values to one block, and a constant branch.
// array: i1 [8] 0 1 -1 5 7 1 0 -3
// array: i4 [8] 0
// becomes: 10 50 20 30 40 40 30 40
gpu.module @kernels {
  gpu.func @switches(%x: memref<8xi8>, %y: memref<8xi32>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %t = gpu.thread_id x
    %none = arith.constant 0 : i32
    %a = arith.constant 10 : i32
    %b = arith.constant 20 : i32
    %d = arith.constant 40 : i32
    %v = memref.load %x[%t] : memref<8xi8>
    cf.switch %v : i8, [default: ^join(%d : i32), 0: ^join(%a : i32), -1: ^join(%b : i32), 5: ^five]
  ^five:
    %both = arith.addi %a, %b : i32
    %always = arith.constant true
    cf.cond_br %always, ^join(%both : i32), ^never(%d : i32)
  ^never(%unused: i32):
    cf.br ^join(%unused : i32)
  ^join(%first: i32):
    %second = scf.index_switch %t -> i32
    case 1 { scf.yield %a : i32 }
    case 6 { scf.yield %b : i32 }
    default { scf.yield %none : i32 }
    %sum = arith.addi %first, %second : i32
    memref.store %sum, %y[%t] : memref<8xi32>
    gpu.return
  }
}

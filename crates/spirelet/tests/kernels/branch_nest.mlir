// Two nested loops of branches, left from the inner one, and a barrier after them.
// array: i8 [8] 0
// becomes: 99 23 99 22 13 12 11 0
gpu.module @kernels {
  gpu.func @branch_nest(%y: memref<8xindex>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c7 = arith.constant 7 : index
    %c99 = arith.constant 99 : index
    %t = gpu.thread_id x
    %shared = memref.alloc() : memref<8xindex, 3>
    cf.br ^outer(%c0 : index)
  ^outer(%i: index):
    %rows_left = arith.cmpi ult, %i, %c4 : index
    cf.cond_br %rows_left, ^inner(%c0 : index), ^found(%c99 : index)
  ^inner(%j: index):
    %product = arith.muli %i, %j : index
    %hit = arith.cmpi eq, %product, %t : index
    %code = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
    cf.cond_br %hit, ^found(%code : index), ^step
  ^step:
    %next_j = arith.addi %j, %c1 : index
    %next_i = arith.addi %i, %c1 : index
    %columns_left = arith.cmpi ult, %next_j, %c4 : index
    cf.cond_br %columns_left, ^inner(%next_j : index), ^outer(%next_i : index)
  ^found(%answer: index):
    memref.store %answer, %shared[%t] : memref<8xindex, 3>
    gpu.barrier
    %mirror = arith.subi %c7, %t : index
    %theirs = memref.load %shared[%mirror] : memref<8xindex, 3>
    memref.store %theirs, %y[%t] : memref<8xindex>
    gpu.return
  }
}

// A cycle with two entries.
// array: i4 [8] 0
// becomes: 42 22 34 30 22 38 30 20
gpu.module @kernels {
  gpu.func @branch_irreducible(%y: memref<8xindex>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c20 = arith.constant 20 : index
    %t = gpu.thread_id x
    %is_odd = arith.index_cast %t : index to i1
    cf.cond_br %is_odd, ^add(%t : index), ^double(%t : index)
  ^add(%a: index):
    %sum = arith.addi %a, %c3 : index
    cf.br ^double(%sum : index)
  ^double(%b: index):
    %twice = arith.muli %b, %c2 : index
    %is_small = arith.cmpi ult, %twice, %c20 : index
    cf.cond_br %is_small, ^add(%twice : index), ^end
  ^end:
    memref.store %twice, %y[%t] : memref<8xindex>
    gpu.return
  }
}

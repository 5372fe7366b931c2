// A loop of branches with a diamond inside and two exits, one of which returns early.
// array: i4 [8] 1 2 3 6 7 16 27 5
// becomes: 0 1 7 8 -1 4 -1 5
gpu.module @kernels {
  gpu.func @branch_loop(%x: memref<8xi32>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %t = gpu.thread_id x
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %ten = arith.constant 10 : i32
    %start = memref.load %x[%t] : memref<8xi32>
    cf.br ^head(%start, %zero : i32, i32)
  ^head(%n: i32, %steps: i32):
    %done = arith.cmpi eq, %n, %one : i32
    cf.cond_br %done, ^exit, ^check
  ^check:
    %tired = arith.cmpi eq, %steps, %ten : i32
    cf.cond_br %tired, ^give_up, ^body
  ^body:
    %is_odd = arith.trunci %n : i32 to i1
    %half = arith.shrui %n, %one : i32
    cf.cond_br %is_odd, ^odd, ^latch(%half : i32)
  ^odd:
    %tripled = arith.muli %n, %three : i32
    %grown = arith.addi %tripled, %one : i32
    cf.br ^latch(%grown : i32)
  ^latch(%next: i32):
    %more = arith.addi %steps, %one : i32
    cf.br ^head(%next, %more : i32, i32)
  ^give_up:
    %none = arith.constant -1 : i32
    memref.store %none, %x[%t] : memref<8xi32>
    gpu.return
  ^exit:
    memref.store %steps, %x[%t] : memref<8xi32>
    gpu.return
  }
}

// RUN: opt --allow-unregistered-dialect
func @types(!spv.struct<!spv.array<3 x f32 [16]> [0, NonWritable], si32 [48]>, !spv.struct<>,
            !spv.struct<Named, (f32)>, !spv.rtarray<i32 [4]>, !spv.coopmatrix<8x16xf16, Subgroup>)
spv.module Logical GLSL450 attributes {
  spv.target_env = #spv.target_env<#spv.vce<v1.3, [Shader], []>,
    {max_compute_workgroup_invocations = 256 : i32,  // a comment with spv.loop in it
     max_compute_workgroup_size = dense<[256, 256, 64]> : vector<3xi32>}>
} {
  spv.specConstant @limit = 8 : i32
  spv.globalVariable @counts : !spv.ptr<!spv.struct<!spv.array<8 x i32>>, Workgroup>
  spv.func @count(%x: f32 {spv.interface_var_abi = {binding = 3 : i32, descriptor_set = 1 : i32, storage_class = 12 : i32}})
      "None" attributes {spv.entry_point_abi = {local_size = dense<8> : vector<3xi32>}} {
    %0 = spv._address_of @counts : !spv.ptr<!spv.struct<!spv.array<8 x i32>>, Workgroup>
    %1 = spv.constant 0 : i32
    %2 = spv._reference_of @limit : i32
    %3 = spv.AccessChain %0[%1, %1] : !spv.ptr<!spv.struct<!spv.array<8 x i32>>, Workgroup>
    %4 = spv.SLessThan %1, %2 : i32
    spv.selection {
      spv.BranchConditional %4, ^then, ^merge
    ^then:
      %5 = spv.AtomicIAdd "Workgroup" "None" %3, %2 : !spv.ptr<i32, Workgroup>
      spv.Branch ^merge
    ^merge:
      spv._merge
    }
    spv.ControlBarrier "Workgroup", "Workgroup", "AcquireRelease|WorkgroupMemory"
    %6 = spv.GLSL.Exp %x : f32
    %7 = spv.CompositeConstruct %6, %x : vector<2xf32>
    %8 = spv.SubgroupBallotKHR %4 : vector<4xi32>
    spv.Return
  }
}

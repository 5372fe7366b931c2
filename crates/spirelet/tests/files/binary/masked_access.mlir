// RUN: export | import
// MLIR's forms have the alignment as a value. The instructions have it as a literal.
spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses, Linkage, MaskedGatherScatterINTEL], [SPV_INTEL_masked_gather_scatter]> {
  spirv.func @move(%from: vector<4x!spirv.ptr<f32, CrossWorkgroup>>, %to: vector<4x!spirv.ptr<f32, CrossWorkgroup>>, %mask: vector<4xi1>, %fill: vector<4xf32>) "None" {
    %four = spirv.Constant 4 : i32
    %eight = spirv.Constant 8 : i32
    %got = spirv.INTEL.MaskedGather %from, %four, %mask, %fill : vector<4x!spirv.ptr<f32, CrossWorkgroup>>, i32, vector<4xi1>, vector<4xf32> -> vector<4xf32>
    spirv.INTEL.MaskedScatter %to, %four, %mask, %got : vector<4x!spirv.ptr<f32, CrossWorkgroup>>, i32, vector<4xi1>, vector<4xf32>
    spirv.INTEL.MaskedScatter %from, %eight, %mask, %fill : vector<4x!spirv.ptr<f32, CrossWorkgroup>>, i32, vector<4xi1>, vector<4xf32>
    spirv.Return
  }
}

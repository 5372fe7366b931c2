// RUN: opt --split-input-file
// Errors point into the text as it was written.
func @f(!spv.struct<!spv.array<2 x f32 [4]>>, !spv.matrix<5 x vector<2xf32>>)
// -----
func @f(!spv.array<2 x f32 [0]>)
// -----
func @f(!spv.sampled_image<!spv.struct<f32>>)
// -----
spv.func @f(%p: !spv.ptr<!spv.struct<f32>, Private>) "None" { spv.ReturnValue %p : !spv.ptr<!spv.struct<f32>, Private> }

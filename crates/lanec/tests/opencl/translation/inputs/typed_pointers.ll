; As SPIR 1.2 and the Khronos translator spell objects: typed pointers, an integer for a sampler, and one list of kernels.
target triple = "spir64-unknown-unknown"

%opencl.image2d_t = type opaque
%opencl.image3d_ro_t = type opaque
%spirv.Sampler = type opaque
%spirv.Pipe._1 = type opaque
%spirv.PipeStorage = type opaque
%spirv.ConstantSampler = type { i32, i32, i32 }
%spirv.ConstantPipeStorage = type { i32, i32, i32 }

@nearest = internal addrspace(2) constant i32 18
@mirrored = internal addrspace(2) constant %spirv.ConstantSampler { i32 4, i32 1, i32 1 }
@packets = internal addrspace(1) global %spirv.ConstantPipeStorage { i32 16, i32 8, i32 3 }
@storage = addrspace(1) global %spirv.PipeStorage addrspace(1)* bitcast (%spirv.ConstantPipeStorage addrspace(1)* @packets to %spirv.PipeStorage addrspace(1)*)

declare <4 x float> @_Z11read_imagef11ocl_image3d11ocl_samplerDv4_i(%opencl.image3d_ro_t addrspace(1)*, i32, <4 x i32>)
declare <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_f(%opencl.image3d_ro_t addrspace(1)*, %spirv.Sampler addrspace(2)*, <4 x float>)
declare void @_Z12write_imagef11ocl_image2dDv2_iDv4_f(%opencl.image2d_t addrspace(1)*, <2 x i32>, <4 x float>)
declare %spirv.Pipe._1 addrspace(1)* @_Z39__spirv_CreatePipeFromPipeStorage_writePU3AS119__spirv_PipeStorage(%spirv.PipeStorage addrspace(1)*)
declare i32 @__get_pipe_num_packets_wo(%spirv.Pipe._1 addrspace(1)*, i32, i32)

define void @k(%opencl.image3d_ro_t addrspace(1)* %in, %opencl.image2d_t addrspace(1)* %out) {
  %slot = alloca %opencl.image2d_t addrspace(1)*
  store %opencl.image2d_t addrspace(1)* %out, %opencl.image2d_t addrspace(1)** %slot
  %sampler = load i32, i32 addrspace(2)* @nearest
  %point = call <4 x float> @_Z11read_imagef11ocl_image3d11ocl_samplerDv4_i(%opencl.image3d_ro_t addrspace(1)* %in, i32 %sampler, <4 x i32> zeroinitializer)
  %texel = call <4 x float> @_Z11read_imagef14ocl_image3d_ro11ocl_samplerDv4_f(%opencl.image3d_ro_t addrspace(1)* %in, %spirv.Sampler addrspace(2)* bitcast (%spirv.ConstantSampler addrspace(2)* @mirrored to %spirv.Sampler addrspace(2)*), <4 x float> %point)
  %held = load %spirv.PipeStorage addrspace(1)*, %spirv.PipeStorage addrspace(1)* addrspace(1)* @storage
  %pipe = call %spirv.Pipe._1 addrspace(1)* @_Z39__spirv_CreatePipeFromPipeStorage_writePU3AS119__spirv_PipeStorage(%spirv.PipeStorage addrspace(1)* %held)
  %count = call i32 @__get_pipe_num_packets_wo(%spirv.Pipe._1 addrspace(1)* %pipe, i32 16, i32 8)
  %place = insertelement <2 x i32> zeroinitializer, i32 %count, i32 0
  %image = load %opencl.image2d_t addrspace(1)*, %opencl.image2d_t addrspace(1)** %slot
  call void @_Z12write_imagef11ocl_image2dDv2_iDv4_f(%opencl.image2d_t addrspace(1)* %image, <2 x i32> %place, <4 x float> %texel)
  ret void
}

!opencl.kernels = !{!0}
!0 = !{void (%opencl.image3d_ro_t addrspace(1)*, %opencl.image2d_t addrspace(1)*)* @k, !1, !2, !3}
!1 = !{!"kernel_arg_access_qual", !"read_only", !"write_only"}
!2 = !{!"kernel_arg_type", !"image3d_t", !"image2d_t"}
!3 = !{!"reqd_work_group_size", i32 4, i32 4, i32 1}

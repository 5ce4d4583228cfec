//! Shader stages.

macro_rules! stages {
    ($($(#[$doc:meta])* $stage:ident,)*) => {
        /// The part of a pipeline that an entry point serves.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
        #[non_exhaustive]
        pub enum Stage { $($(#[$doc])* $stage),* }

        impl Stage {
            pub(crate) fn from_ir(stage: lanec_ir::Stage) -> Stage {
                match stage { $(lanec_ir::Stage::$stage => Stage::$stage),* }
            }

            pub(crate) fn to_ir(self) -> lanec_ir::Stage {
                match self { $(Stage::$stage => lanec_ir::Stage::$stage),* }
            }
        }
    };
}

stages! {
    /// A compute shader.
    Compute,
    /// A vertex shader.
    Vertex,
    /// Vulkan's tessellation control shader.
    Hull,
    /// Vulkan's tessellation evaluation shader.
    Domain,
    /// A geometry shader.
    Geometry,
    /// Vulkan's fragment shader.
    Pixel,
    /// Vulkan's task shader.
    Amplification,
    /// A mesh shader.
    Mesh,
    /// Starts rays.
    RayGeneration,
    /// Tests a ray against a procedural primitive.
    Intersection,
    /// Accepts or ignores a hit.
    AnyHit,
    /// Shades the nearest hit.
    ClosestHit,
    /// Shades a ray that hit nothing.
    Miss,
    /// Is called by other ray-tracing shaders.
    Callable,
    /// A node of a work graph.
    Node,
    /// An OpenCL kernel.
    Kernel,
}

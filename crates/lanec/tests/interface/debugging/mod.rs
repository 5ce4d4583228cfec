//! Debug information, as the debuggers and the tools of each target read it.

mod direct3d;
mod kernels;
mod vulkan;

use crate::{Answer, Project};

const TOUR: &str = include_str!("sources/tour.hlsl");

fn project() -> Project {
    Project::with(&[
        ("tour.hlsl", TOUR),
        ("tour.yaml", include_str!("sources/tour.yaml")),
        ("shapes.hlsli", include_str!("sources/shapes.hlsli")),
        ("variables.cl", include_str!("sources/variables.cl")),
    ])
}

impl Project {
    /// What a tool prints when it succeeds.
    #[track_caller]
    fn tool(&self, program: &str, arguments: &str) -> String {
        Answer::of(&mut self.command(program, arguments)).succeeds()
    }
}

#[test]
fn a_mapped_prefix_makes_outputs_independent_of_the_folder() {
    for (source, flags) in [
        ("tour.hlsl", "-t vulkan -- -fspv-debug=vulkan-with-source"),
        ("tour.hlsl", "-t dxil -- -Zi -Zss"),
        ("variables.cl", "-t gfx1100 -g --"),
        ("variables.cl", "-t opencl -g --"),
    ] {
        let [first, second] = [project(), project()].map(|project| {
            let folder = project.0.path().display();
            let mapping = format!("-fdebug-prefix-map={folder}=/sources");
            project
                .lanec(&format!("compile {folder}/{source} -o out {flags} {mapping}"))
                .succeeds();
            project.bytes("out")
        });
        assert!(first == second, "{flags}");
        // The strings of bitcode do not start on bytes.
        let is_named = String::from_utf8_lossy(&first).contains(&format!("/sources/{source}"));
        assert!(is_named || first.starts_with(b"DXBC"), "{flags}");
    }
}

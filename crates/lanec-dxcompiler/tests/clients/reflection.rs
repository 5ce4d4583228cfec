//! Reflection and disassembly, of DXC's containers and of ours. Each `// flags:` line of a shader
//! is one compilation.

use std::path::Path;
use std::process::Command;

use crate::support::System::{Linux, Windows};
use crate::support::{assert_same_lines, fixture, run};

/// Compiles every variant with both compilers, into the folders `dxc` and `ours`. Gives their
/// names.
fn compile_all(folder: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for shader in ["members", "stages"] {
        let text = std::fs::read_to_string(fixture(&format!("shaders/{shader}.hlsl"))).unwrap();
        std::fs::write(folder.join("a.hlsl"), &text).unwrap();
        for flags in text.lines().filter_map(|line| line.strip_prefix("// flags: ")) {
            let name = format!("{shader} {flags}");
            let mut ours = Command::new(Linux.lanec());
            ours.arg("dxc");
            for (compiler, mut command) in [("dxc", Command::new("dxc19")), ("ours", ours)] {
                std::fs::create_dir_all(folder.join(compiler)).unwrap();
                command.current_dir(folder).args(flags.split(' '));
                run(command.args(["a.hlsl", "-Fo", &format!("{compiler}/{name}")]));
            }
            names.push(name);
        }
    }
    names
}

#[test]
fn reflection_equals_dxcs_on_both_compilers_containers() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, names) = (folder.path(), compile_all(folder.path()));
    let programs = [Linux, Windows].map(|system| system.program("reflect", folder));
    let [of_dxcs, of_ours] = ["dxc", "ours"].map(|compiler| {
        let readers = [
            (Windows, Windows.dxc_library()),
            (Linux, Linux.library()),
            (Windows, Windows.library()),
        ];
        let [by_dxc, by_us @ ..] = readers.map(|(system, library)| {
            let mut command = system.command(&programs[system as usize], &folder.join(compiler));
            run(command.arg(system.spell(&library)).args(&names))
        });
        by_us.iter().for_each(|by_us| assert_same_lines(by_us, &by_dxc, compiler));
        by_dxc
    });
    let [ours, theirs] = [&of_ours, &of_dxcs].map(|text| {
        text.lines().filter(|line| !line.starts_with("compiler")).collect::<Vec<_>>().join("\n")
    });
    assert_same_lines(&ours, &theirs, "the reflection of the same sources");

    // The compute shader has one barrier, two atomics of which one is the counter's, and a branch.
    let compute = of_ours.split("== ").find(|text| text.starts_with("stages -T cs")).unwrap();
    let counts = compute.lines().find_map(|line| line.strip_prefix("compiler's counts: ")).unwrap();
    let counts: Vec<u32> = counts.split(' ').map(|count| count.parse().unwrap()).collect();
    let listing = run(Command::new(Linux.lanec())
        .args(["dxc", "-dumpbin"])
        .arg(folder.join("ours").join(names.iter().find(|name| name.contains("-T cs")).unwrap())));
    let instructions = listing.lines().filter(|line| line.starts_with("  ")).count() as u32;
    assert_eq!(
        [counts[0], counts[2], counts[14], counts[19], counts[20]],
        [instructions, 256, 1, 1, 2]
    );
}

/// DXC's own listing of the module that it assembles from ours must equal that of the original.
#[test]
fn a_listing_holds_the_whole_module() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, names) = (folder.path(), compile_all(folder.path()));
    let dxc = |arguments: &[&str]| run(Command::new("dxc19").current_dir(folder).args(arguments));
    let code = |container: &str| {
        let listing = dxc(&["--disasm", container]);
        // The names and numbers of values, of blocks and of attachments depend on the listing.
        let is_renamed = |word: &&str| word.contains(['%', '!', '#']) || word.ends_with(':');
        let lines = listing.lines().filter(|line| !line.contains(" = type ")).map(|line| {
            let words = line.split([';', '!']).next().unwrap().split_whitespace();
            words.filter(|word| !is_renamed(word)).collect::<Vec<_>>().join(" ")
        });
        // So does the order of declarations.
        let mut lines: Vec<String> = lines.filter(|line| !line.is_empty()).collect();
        let is_declaration =
            |line: &str| line.starts_with("declare") || line.starts_with("attributes");
        lines.sort_by_key(|line| is_declaration(line).then(|| line.clone()));
        lines.join("\n")
    };
    for container in names.iter().flat_map(|name| ["dxc", "ours"].map(|by| format!("{by}/{name}")))
    {
        let mut command = Command::new(Linux.lanec());
        run(command.current_dir(folder).args(["dxc", "-dumpbin", &container, "-Fc", "a.ll"]));
        dxc(&["--assemble", "a.ll", "assembled"]);
        assert_same_lines(&code("assembled"), &code(&container), &container);
    }
}

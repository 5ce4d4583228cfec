//! The command and the DLL on Windows give the bytes that they give on Linux.

use std::fs;
use std::path::Path;

use crate::support::System::{Linux, Windows};
use crate::support::run;

const FOLDER: &str = "größe 形";

/// Makes a shader in a folder whose name is not ASCII, and gives its bytes as Linux compiles it.
fn project(root: &Path, target: &str) -> Vec<u8> {
    let text = "#include \"parts\\near.hlsli\"\n#include <fär.hlsli>\n\
                float4 main() : SV_Target { return NEAR * FAR * VALUE; }";
    fs::create_dir_all(root.join(FOLDER).join("parts")).unwrap();
    fs::create_dir_all(root.join("common")).unwrap();
    fs::write(root.join(FOLDER).join("a.hlsl"), text.replace('\n', "\r\n")).unwrap();
    fs::write(root.join(FOLDER).join("parts/near.hlsli"), "#define NEAR 2").unwrap();
    fs::write(root.join("common/fär.hlsli"), "#define FAR 3").unwrap();
    let flags = ["dxc", target, "-Tps_6_0", "-DVALUE=5", "-Icommon", "-Fo", "linux.bin"];
    run(Linux.command(Linux.lanec(), root).args(flags).arg(format!("{FOLDER}/a.hlsl")));
    fs::read(root.join("linux.bin")).unwrap()
}

#[test]
fn the_command_is_dxc_under_that_name() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    // Windows ignores the case of a program's name.
    fs::copy(Windows.lanec(), root.join("DXC.exe")).unwrap();
    let [source, common, output] =
        [&format!("{FOLDER}/a.hlsl"), "common", &format!("{FOLDER}/ä.bin")].map(|it| root.join(it));
    for target in ["-spirv", "-nologo"] {
        let expected = project(root, target);
        let [source_path, common_path, output_path] =
            [&source, &common, &output].map(|it| Windows.spell(it));
        let flags = [
            target,
            "/Tps_6_0",
            "/D",
            "VALUE=5",
            "/I",
            &common_path,
            &source_path,
            "/Fo",
            &output_path,
        ];
        run(Windows.command("DXC.exe", root).args(flags).args(["-MF", "a.d"]));
        assert_eq!(fs::read(&output).unwrap(), expected);
        assert!(fs::read_to_string(root.join("a.d")).unwrap().contains("\\common\\fär.hlsli"));

        // MSBuild writes its response files in UTF-16.
        let text = format!(
            "\u{feff}{target} /T ps_6_0 /DVALUE=5\r\n/I\"{common_path}\" \"{FOLDER}\\a.hlsl\""
        );
        let text: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        fs::write(root.join(FOLDER).join("flags.rsp"), text).unwrap();
        fs::write(&output, "an older output").unwrap();
        let response_file = format!("@{FOLDER}\\flags.rsp");
        run(Windows.command("DXC.exe", root).args([&response_file, "/Fo", &output_path]));
        assert_eq!(fs::read(&output).unwrap(), expected);
    }
}

#[test]
fn the_dll_finds_includes_by_windows_paths() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path();
    let program = Windows.program("compile", root);
    for target in ["-spirv", "-nologo"] {
        let expected = project(root, target);
        for source in
            [Windows.spell(&root.join(FOLDER).join("a.hlsl")), format!("{FOLDER}\\a.hlsl")]
        {
            let mut command = Windows.command(&program, root);
            command.args([
                &Windows.spell(&Windows.library()),
                &source,
                target,
                "-Tps_6_0",
                "-DVALUE=5",
            ]);
            run(command.args(["-I", &Windows.spell(&root.join("common"))]));
            assert_eq!(fs::read(root.join("windows.bin")).unwrap(), expected);
        }
    }
}

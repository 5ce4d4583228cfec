//! Code objects from libLLVM, judged beside `ld.lld`.

mod built_ins;
mod process;

use std::process::Command;

use lanec_amdgpu::{Backend, Emit, Error, Options, Target, WaveSize, link};
use object::read::elf::{ElfFile64, ProgramHeader, VersionTable};
use object::{LittleEndian as LE, Object, ObjectSection, ObjectSymbol, elf};

const KERNEL: &str = "
@zeroed = addrspace(1) global [64 x i32] zeroinitializer
@pointer = protected addrspace(1) global ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @zeroed, i64 8)
@lds = internal addrspace(3) global [16 x i32] poison
define amdgpu_kernel void @k() {
  store volatile i32 1, ptr addrspace(3) @lds
  store volatile i32 2, ptr addrspace(1) @zeroed
  ret void
}";

fn compile(text: &str, target: &str, emit: Emit) -> Result<Vec<u8>, Error> {
    let options = Options { emit, verify: true, ..Options::new(target.parse()?) };
    Ok(Backend::load(None)?.compile(text, &options)?.bytes)
}

/// What a loader sees, without addresses. Each dynamic symbol must be found through both hash
/// tables.
fn loader_view(bytes: &[u8]) -> impl PartialEq + std::fmt::Debug {
    let file = ElfFile64::<LE>::parse(bytes).unwrap();
    let table = file.elf_section_table();
    let symbols = file.elf_dynamic_symbol_table();
    let versions = VersionTable::default();
    let hash = table.hash(LE, bytes).unwrap().unwrap().0;
    let gnu_hash = table.gnu_hash(LE, bytes).unwrap().unwrap().0;
    let mut exported = Vec::new();
    for symbol in file.dynamic_symbols() {
        let name = symbol.name_bytes().unwrap();
        assert!(hash.find(LE, name, elf::hash(name), None, symbols, &versions).is_some());
        assert!(gnu_hash.find(LE, name, elf::gnu_hash(name), None, symbols, &versions).is_some());
        exported.push((
            name.to_vec(),
            symbol.size(),
            symbol.elf_symbol().st_info,
            symbol.elf_symbol().st_other,
        ));
    }
    exported.sort();
    let address = |name| file.symbol_by_name(name).unwrap().address();
    let descriptor = file
        .section_by_name(".rodata")
        .unwrap()
        .data_range(address("k.kd") + 16, 8)
        .unwrap()
        .unwrap();
    assert_eq!(
        address("k.kd").wrapping_add(u64::from_le_bytes(descriptor.try_into().unwrap())),
        address("k")
    );
    let segments: Vec<_> =
        file.elf_program_headers().iter().map(|it| (it.p_type(LE), it.p_flags(LE))).collect();
    (segments, exported, file.flags())
}

#[test]
fn the_link_matches_lld() {
    let folder = tempfile::tempdir().unwrap();
    for target in ["gfx90a:xnack-", "gfx1100"] {
        let object = compile(KERNEL, target, Emit::Relocatable).unwrap();
        std::fs::write(folder.path().join("k.o"), &object).unwrap();
        let lld = Command::new("ld.lld-22")
            .args(["-shared", "k.o", "-o", "k.so"])
            .current_dir(&folder)
            .status();
        assert!(lld.expect("ld.lld-22 is on PATH").success());
        let ours = link(&object).unwrap();
        let theirs = std::fs::read(folder.path().join("k.so")).unwrap();
        assert_eq!(format!("{:?}", loader_view(&ours)), format!("{:?}", loader_view(&theirs)));
        let file = ElfFile64::<LE>::parse(&*ours).unwrap();
        let address = |name| file.symbol_by_name(name).unwrap().address();
        let filled: Vec<_> = file
            .dynamic_relocations()
            .unwrap()
            .map(|(place, it)| (place, it.addend() as u64))
            .collect();
        assert!(filled.contains(&(address("pointer"), address("zeroed") + 8)));
        assert!(
            filled.contains(&(file.section_by_name(".got").unwrap().address(), address("zeroed")))
        );
    }
}

#[test]
fn threads_share_a_backend_and_libraries_are_inlined() {
    let text = "declare float @_Z3sinf(float)\ndefine amdgpu_kernel void @k(ptr addrspace(1) %p, float %x) {
        %y = call float @_Z3sinf(float %x)\nstore float %y, ptr addrspace(1) %p\nret void }";
    let backend = Backend::load(None).unwrap();
    std::thread::scope(|scope| {
        for wave_size in [WaveSize::Wave32, WaveSize::Wave64] {
            let backend = &backend;
            let target = "gfx1100".parse::<Target>().unwrap().with_wave_size(wave_size).unwrap();
            scope.spawn(move || {
                let output = backend.compile(text, &Options::new(target)).unwrap();
                let kernel = &output.statistics[0];
                assert_eq!(
                    (kernel.wave_size, kernel.scratch_bytes, output.warnings),
                    (wave_size as u64, 0, vec![])
                );
                assert!(kernel.code_bytes > 400, "{kernel:?}");
            });
        }
    });
}

#[test]
fn refusals_say_why() {
    let calling = |callee| {
        format!(
            "declare void @f()\ndefine amdgpu_kernel void @k() {{ call void {callee}()\nret void }}"
        )
    };
    for (text, target, expected) in [
        (KERNEL, "gfx110", "nearest are gfx1010, gfx1100"),
        (KERNEL, "gfx1100:xnack-", "it has none"),
        (&calling("@f"), "gfx1100", "`f` is used but never defined"),
        (&calling("asm sideeffect \"nonsense\", \"\""), "gfx1100", "invalid instruction"),
        ("define void @f() { %a = add i32 %a, 1\nret void }", "gfx906", "Only PHI nodes"),
    ] {
        let message = compile(text, target, Emit::CodeObject).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn each_drivers_object_has_statistics() {
    let backend = Backend::load(None).unwrap();
    for target in ["gfx906", "gfx1030", "gfx1100"] {
        for (system, convention, file_kind, scalars) in [
            ("amd-amdhsa", "amdgpu_kernel", elf::ET_DYN, "table index #2"),
            ("amd-amdpal", "amdgpu_cs", elf::ET_REL, "table #2"),
            ("mesa-mesa3d", "amdgpu_cs", elf::ET_REL, "table #2"),
        ] {
            let scalar = if convention == "amdgpu_cs" { "inreg" } else { "" };
            let text = format!(
                r#"target triple = "amdgcn-{system}"
                @lds = internal addrspace(3) global [256 x i32] poison
                define void @before() {{ ret void }}
                define {convention} void @main(ptr addrspace(1) {scalar} %table, i32 %index, i32 {scalar} %0) {{
                  %stack = alloca [240 x i32], addrspace(5)
                  %slot = getelementptr i32, ptr addrspace(5) %stack, i32 %index
                  store volatile i32 %0, ptr addrspace(5) %slot
                  store volatile i32 %0, ptr addrspace(3) @lds
                  call void asm sideeffect "", "~{{v39}}"()
                  ret void
                }}"#
            );
            let output = backend.compile(&text, &Options::new(target.parse().unwrap())).unwrap();
            assert_eq!(
                ElfFile64::<LE>::parse(&*output.bytes).unwrap().elf_header().e_type.get(LE),
                file_kind
            );
            let [main] = &output.statistics[..] else { panic!("{:?}", output.statistics) };
            assert_eq!(
                (main.vector_registers, main.lds_bytes, &*main.scalar_parameters.join(" ")),
                (40, 1024, scalars)
            );
            assert!(
                (960..=1024).contains(&main.scratch_bytes) && main.code_bytes > 16,
                "{system} {target}: {main:?}"
            );
        }
    }
}

#[test]
fn bitcode_becomes_text() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("k.ll"), KERNEL).unwrap();
    let assembled =
        Command::new("llvm-as-22").args(["k.ll", "-o", "-"]).current_dir(&folder).output();
    let bitcode = assembled.expect("llvm-as-22 is on PATH").stdout;
    let backend = Backend::load(None).unwrap();
    assert!(backend.bitcode_to_text(&bitcode).unwrap().contains("define amdgpu_kernel void @k()"));
    assert!(matches!(backend.bitcode_to_text(&bitcode[..200]), Err(Error::Llvm(_))));
}

#[test]
fn code_reaches_data_on_either_side() {
    let text = KERNEL.replace(
        "@zeroed\n",
        "@zeroed\nstore volatile ptr addrspace(4) @table, ptr addrspace(1) @pointer\n",
    );
    let object = compile(
        &format!("@table = hidden addrspace(4) constant i32 9\n{text}"),
        "gfx906",
        Emit::Relocatable,
    )
    .unwrap();
    let linked = link(&object).unwrap();
    let input = ElfFile64::<LE>::parse(&*object).unwrap();
    let output = ElfFile64::<LE>::parse(&*linked).unwrap();
    let code = output.section_by_name(".text").unwrap();
    let word = |offset: u64| {
        u64::from(u32::from_le_bytes(
            code.data().unwrap()[offset as usize..][..4].try_into().unwrap(),
        ))
    };
    // Each address is `s_getpc_b64` plus two literals, the first of which lies 4 bytes past the
    // counter's value.
    let halves: Vec<u64> =
        input.section_by_name(".text").unwrap().relocations().map(|(offset, _)| offset).collect();
    let reach = |pair: &[u64]| {
        (code.address() + pair[0] - 4).wrapping_add(word(pair[1]) << 32 | word(pair[0]))
    };
    let mut reached: Vec<u64> = halves.chunks(2).map(reach).collect();
    reached.sort();
    let address = |name| output.symbol_by_name(name).unwrap().address();
    assert_eq!(
        reached,
        [address("table"), output.section_by_name(".got").unwrap().address(), address("pointer")]
    );
}

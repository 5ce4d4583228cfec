//! LLVM's assembler must make our bytes of our text.

use std::process::Command;

use super::{encode, lay_out, write_listing};
use crate::isa::{Format, Kind, Opcode, Traits};
use crate::mir::{Function, parse};
use crate::passes::{pair, shorten};

#[track_caller]
fn check(function: &Function) {
    let mut text = String::new();
    write_listing(&mut text, function, ".L", &|_| unreachable!("there is no symbol")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.s"), &text).unwrap();
    let steps = [
        "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj a.s -o a.o",
        "llvm-objcopy-22 --dump-section=.text=a.bin a.o",
    ];
    for step in steps {
        let mut words = step.split(' ');
        let output =
            Command::new(words.next().unwrap()).args(words).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    let bytes = std::fs::read(folder.path().join("a.bin")).unwrap();
    let theirs: Vec<u32> =
        bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let ours = encode(function).words;
    let at = ours.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
    assert!(ours == theirs, "word {at} is {:x?}, and LLVM has {:x?}", ours.get(at), theirs.get(at));
}

fn registers(file: char, first: usize, count: usize) -> String {
    format!(
        "[{}]",
        (first..first + count).map(|index| format!("{file}{index} ")).collect::<String>()
    )
}

/// An instruction of the opcode, with a different register for each operand.
fn example(opcode: Opcode) -> Option<String> {
    let info = opcode.info();
    let name = info.name;
    let bits = name.rsplit(['b', 'u', 'i']).next().and_then(|bits| bits.parse::<usize>().ok());
    let data = |file| registers(file, 16, bits.unwrap_or(128).div_ceil(32));
    let [loads, stores] = [Traits::LOADS, Traits::STORES].map(|it| opcode.has(it));
    let result = if loads { format!("{} = ", data('v')) } else { String::new() };
    let stored = if stores { format!("{}, ", data('v')) } else { String::new() };
    Some(match info.format {
        Format::Pseudo | Format::Dpp | Format::Sopp | Format::Sopk => return None,
        Format::Smem => format!("{} = {name} [s2 s3], null #260", data('s')),
        Format::Flat if name.contains("cmpswap") => {
            format!("{result}{name} v1, {}, [s2 s3] global glc", registers('v', 4, bits? / 16))
        }
        Format::Flat => format!(
            "{result}{name} v1, {stored}[s2 s3] #-20 global{}",
            if loads { " glc" } else { "" }
        ),
        Format::Ds if name.contains("cmpstore") => {
            format!("{result}{name} v1, {stored}{stored}#12")
        }
        Format::Ds if name.contains("store_2addr") => format!("{name} v1, v2, v5 #770"),
        Format::Ds if name.contains("2addr") => format!("[v2 v3] = {name} v1 #770"),
        Format::Ds if name.contains("permute") => format!("v3 = {name} v1, v2"),
        Format::Ds => format!("{result}{name} v1, {stored}#12"),
        Format::Mubuf if !loads && !stores => name.into(),
        Format::Mubuf => format!("{result}{name} {stored}v1, {}", registers('s', 4, 4)),
        Format::Mimg => {
            let extra = if name.ends_with("_d") {
                2
            } else {
                usize::from(name.ends_with("_l") || name.ends_with("mip"))
            };
            let sampler =
                if opcode.has(Traits::SAMPLES) { registers('s', 4, 4) } else { String::new() };
            format!(
                "{result}{name} {stored}{}, {}, {sampler} #15",
                ["v7", "v3", "v5"][..=extra].join(", "),
                registers('s', 8, 8)
            )
        }
        format => {
            let list = |kinds: &[Kind], first: usize| {
                let each =
                    kinds.iter().zip((first..).step_by(8)).map(|(&kind, first)| match kind {
                        Kind::Sgpr => "vcc_lo".into(),
                        _ => registers(
                            if format.is_scalar_alu() { 's' } else { 'v' },
                            first,
                            kind.words(),
                        ),
                    });
                each.collect::<Vec<_>>().join(", ")
            };
            if matches!(opcode, Opcode::v_fmac_f32 | Opcode::v_fmaak_f32 | Opcode::v_fmamk_f32) {
                return None;
            }
            format!("{} = {name} {}", list(info.results, 2 * 4), list(info.sources, 16))
                .trim_start_matches(" = ")
                .into()
        }
    })
}

#[test]
fn every_opcode_has_llvms_number_in_each_encoding() {
    let lines: Vec<String> = Opcode::ALL.iter().copied().filter_map(example).collect();
    let mut function = parse(&format!("b0:\n{}", lines.join("\n")));
    shorten::run(&mut function);
    check(&function);
    let has_long_form =
        |line: &&String| !["v_nop", "v_swap", "v_readfirst"].iter().any(|it| line.contains(it));
    check(&parse(&format!(
        "b0:\n{}",
        lines.iter().filter(has_long_form).cloned().collect::<Vec<_>>().join("\n")
    )));
}

#[test]
fn constants_modifiers_and_pairs_are_llvms() {
    let mut function = parse(
        "b0:
        v0 = v_fma_f32 -|v1|, -0x40800000, 0x12345678 clamp
        v0 = v_add_f16 0x3c00, 0xffff4321
        v0 = v_add3_u32 0xfffffff0, 64, 65
        [v0 v1] = v_fma_f64 [0 0x40590000], [-v2 v3], [0 0x3fe00000]
        [v0 v1], s3 = v_div_scale_f64 [-v2 v3], [v4 v5], [v2 v3]
        v0 = v_dot4_i32_iu8 -v1, v2, v3 clamp
        v0 = v_mov_b32_dpp v1, v0 #16711953
        [s0 s1] = s_mov_b64 [src_shared_base src_shared_base]
        v0 = load_b32 null, null #16 scratch
        v0 = load_b32 v1, null scratch glc dlc
        store_b32 null, v0, s5 #4 scratch
        v0 = load_b32 [v2 v3], null #8
        store_b8 [v2 v3], v0, null global
        [v0 v1] = image_load v4, v5, v6, [s8 s9 s10 s11 s12 s13 s14 s15] #85
        s_waitcnt #3111
        s_waitcnt_vscnt
        v0 = v_fma_f32 v1, 0x12345678, v2
        v0 = v_fma_f32 v4, v5, 0x12345678
        v1 = v_fma_f32 v6, v7, v1
        v2 = v_cndmask_b32 0x3e22f983, v9, vcc_lo
        v3 = v_lshlrev_b32 s4, v10
        s_waitcnt_depctr #3999
        s_denorm_mode #12
        s_nop
        s_clause #2
        s_delay_alu #3
        s_delay_alu #689
        s_sendmsg #3
        s_barrier
        s_endpgm",
    );
    shorten::run(&mut function);
    pair::run(&mut function);
    assert_eq!(function.to_string().matches("dual").count(), 2);
    check(&function);
}

#[test]
fn far_branches_reach_their_targets() {
    let filler = "v0 = v_fma_f32 v1, v2, 0x12345678\n".repeat(12_000);
    let mut function = parse(&format!(
        "b0:\nif_no_lane b3 b1\nb1:\n{filler}if_no_lane b2 b1\nb2:\njump b4\nb3:\ns_nop\njump b4\nb4:\ns_endpgm"
    ));
    lay_out(&mut function);
    check(&function);
    let words = encode(&function).words;
    // Each far branch has its distance two words after `s_getpc_b64`, and counts from the next
    // word.
    let targets = (0..words.len())
        .filter(|&at| words[at] == words[1])
        .map(|at| at as i32 + 1 + words[at + 2] as i32 / 4);
    assert_eq!(targets.collect::<Vec<_>>(), [words.len() as i32 - 2, 6]);
}

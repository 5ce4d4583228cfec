//! The emulator must notice what hardware does not forgive, or the other tests would prove little.

use lanec_emulator::{Argument, Launch, Transcendentals};

/// Runs a body on a buffer of four words, and gives the first or the fault.
fn outcome(body: &str, transcendentals: Transcendentals) -> Result<u32, String> {
    let mut gpu = crate::opencl(&format!("kernel void k(global uint *p) {{ uint x; {body} }}"), "");
    gpu.device.transcendentals = transcendentals;
    let buffer = gpu.device.allocate(&[3u32, 5, 7, 9].map(u32::to_le_bytes).concat());
    let arguments = [Argument::address(buffer)];
    let launch = Launch { most_steps: 10_000, ..Launch::new("k", &[1], &[1], &arguments) };
    gpu.device.run(&gpu.program, &launch).map_err(|fault| fault.to_string())?;
    Ok(u32::from_le_bytes(gpu.device.contents(buffer)[..4].try_into().unwrap()))
}

fn fault(body: &str) -> String {
    outcome(body, Transcendentals::Nearest).unwrap_err()
}

#[test]
fn a_load_must_be_waited_for() {
    let load = |wait| {
        format!(r#"asm("global_load_b32 %0, %1, off\n{wait}" : "=v"(x) : "v"(p + 1)); *p = x;"#)
    };
    assert_eq!(outcome(&load("s_waitcnt vmcnt(0)"), Transcendentals::Nearest), Ok(5));
    assert!(fault(&load("s_waitcnt vmcnt(1)")).contains("has not been waited for"));
    assert!(fault(&load("s_waitcnt lgkmcnt(0)")).contains("has not been waited for"));
}

#[test]
fn what_lies_outside_is_a_fault() {
    assert!(fault("p[p[0] + 1] = 1;").contains("no allocation allows"));
    assert!(fault("local uint l[4]; l[p[0]] = 1; *p = l[p[3]];").contains("outside LDS"));
    assert!(
        fault(r#"asm("v_mov_b32 %0, v200" : "=v"(x)); *p = x;"#)
            .contains("the descriptor gives only")
    );
    assert!(fault("while (*(volatile global uint *)p);").contains("runs too long"));
}

#[test]
fn a_register_starts_as_garbage() {
    assert_ne!(
        outcome(r#"asm("s_mov_b32 %0, s90" : "=s"(x)); *p = x;"#, Transcendentals::Nearest)
            .unwrap(),
        0
    );
}

#[test]
fn transcendentals_can_be_made_to_err() {
    let body = "x = 0; for (uint i = p[0]; i < 40; i++) x += as_uint(native_recip((float)i)) != as_uint((float)(1.0 / i)); *p = x;";
    assert_eq!(outcome(body, Transcendentals::Nearest), Ok(0));
    assert!(outcome(body, Transcendentals::Worst).unwrap() > 5);
}

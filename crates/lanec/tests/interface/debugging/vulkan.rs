//! RenderDoc's own debugger steps through captures that `lanec run` has made.

use std::collections::BTreeMap;

use super::{TOUR, project};
use crate::{Project, assert_contains};

const STEPS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/renderdoc-steps");

fn steps(flags: &str) -> String {
    let project = project();
    project.lanec(&format!("run tour.yaml tour.hlsl --capture run.rdc {flags}")).succeeds();
    project.tool(STEPS, "run.rdc")
}

/// A step's line and call stack, and each number that it shows under a name such as `size.y`.
fn parse(step: &str) -> (&str, BTreeMap<String, &str>) {
    let (place, variables) = step.rsplit_once(':').unwrap();
    let mut numbers = BTreeMap::new();
    for (name, list) in variables.split_whitespace().map(|it| it.split_once('=').unwrap()) {
        let suffixes = if list.contains(',') { &[".x", ".y", ".z", ".w"][..] } else { &[""] };
        let known = suffixes.iter().zip(list.split(',')).filter(|it| it.1 != "?");
        numbers.extend(known.map(|(suffix, number)| (format!("{name}{suffix}"), number)));
    }
    (place, numbers)
}

#[test]
fn unoptimised_code_stops_at_every_statement_with_every_value() {
    let steps = steps("");
    let expected = include_str!("sources/tour.steps");
    assert!(steps.lines().map(str::trim_end).eq(expected.lines()), "{steps}");
}

#[test]
fn optimised_code_shows_a_true_value_or_none() {
    let truth: Vec<_> = include_str!("sources/tour.steps").lines().map(parse).collect();
    let steps = steps("-O3");
    let mut rest = &truth[..];
    for (place, shown) in steps.lines().map(parse) {
        let agrees = |(true_place, values): &(&str, BTreeMap<String, &str>)| {
            *true_place == place && shown.iter().all(|(name, it)| values.get(name) == Some(it))
        };
        let found = rest.iter().position(agrees);
        rest = &rest[found.unwrap_or_else(|| panic!("{place}: {shown:?} in\n{steps}"))..];
    }
    assert_contains(&steps, "tour.hlsl:8 in main>bump: calls=1 counter=7 step=4");
    assert_contains(&steps, "shapes.hlsli:6 in main>area: ");
}

#[test]
fn a_run_with_wrong_results_is_still_captured() {
    let project = project();
    project.write("tour.hlsl", TOUR.replace("calls++", "calls--"));
    project.lanec("run tour.yaml tour.hlsl --capture run.rdc").fails("Sum");
    assert!(project.bytes("run.rdc").starts_with(b"RDOC"));
    project.lanec("run tour.yaml tour.hlsl --capture tour.hlsl").fails("tour.hlsl");
}

fn listing(project: &Project, flags: &str) -> String {
    project.lanec(&format!("dxc -T cs_6_0 -spirv tour.hlsl -Fo out {flags}")).succeeds();
    project.validated("out", "vulkan1.0")
}

#[test]
fn optimised_code_is_the_same_once_stripped() {
    let project = project();
    let [plain, described] = ["", "-fspv-debug=vulkan-with-source"].map(|flags| {
        listing(&project, flags);
        project.tool("spirv-opt", "--strip-nonsemantic --strip-debug out -o stripped");
        let text = project.tool("spirv-dis", "stripped");
        let code = text.lines().skip_while(|line| !line.contains("OpFunction "));
        // Identifiers are numbered by their first use, while constants keep their names.
        let mut numbers = BTreeMap::new();
        let mut renumber = |word: &str| match word.strip_prefix('%').map(str::parse::<u32>) {
            Some(Ok(id)) => {
                let next = numbers.len();
                numbers.entry(id).or_insert(next).to_string()
            }
            _ => word.into(),
        };
        code.flat_map(str::split_whitespace).map(&mut renumber).collect::<Vec<_>>()
    });
    assert!(plain.len() > 100 && plain == described);
}

#[test]
fn only_the_extension_for_non_semantic_instructions_is_needed() {
    let text = listing(&project(), "-Od -fspv-debug=vulkan");
    let extensions: Vec<_> = text.lines().filter(|line| line.contains("OpExtension")).collect();
    assert!(matches!(extensions[..], [only] if only.contains("SPV_KHR_non_semantic_info")));
    assert!(!text.contains("float product"), "the text is only for `vulkan-with-source`");
}

#[test]
fn a_long_source_continues_over_several_instructions() {
    let project = project();
    let padding = format!("// {}\n", "é".repeat(60)).repeat(5000);
    project.write("tour.hlsl", format!("{padding}{TOUR}// the end"));
    for (flag, continued) in
        [("-Zi", "OpSourceContinued"), ("-fspv-debug=vulkan-with-source", "DebugSourceContinued")]
    {
        let text = listing(&project, flag);
        assert_eq!(text.matches(continued).count(), 2, "{flag}");
        assert_eq!(text.matches('é').count(), 60 * 5000, "{flag}");
        assert!(text.contains("// the end") && text.contains("float product"), "{flag}");
    }
}

#[test]
fn lines_follow_a_line_directive() {
    let project = project();
    project.write("tour.hlsl", TOUR.replace("    Out[0]", "#line 700 \"made.txt\"\n    Out[0]"));
    let text = listing(&project, "-Zi");
    let named = text.lines().find(|line| line.ends_with("OpString \"made.txt\"")).unwrap();
    assert_contains(&text, &format!("OpLine {} 700 ", named.split_whitespace().next().unwrap()));
}

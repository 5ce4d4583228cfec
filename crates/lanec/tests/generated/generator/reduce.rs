//! Shortens a program while it still shows a difference.

/// Takes away one line or one whole block at a time, from the end, until nothing more can go.
pub(crate) fn lines(text: &str, still_differs: impl Fn(&str) -> bool) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    loop {
        let before = lines.len();
        for stride in [8, 1] {
            for start in (0..lines.len()).step_by(stride).rev() {
                let Some(end) = end_of_statements(&lines, start, stride) else { continue };
                let shorter = [&lines[..start], &lines[end..]].concat();
                if still_differs(&shorter.join("\n")) {
                    lines = shorter;
                }
            }
        }
        if lines.len() == before {
            return lines.join("\n");
        }
    }
}

/// Where the block closes that is open after `least` lines from `start`. None if an outer one closes first.
fn end_of_statements(lines: &[&str], start: usize, least: usize) -> Option<usize> {
    let mut depth = 0_usize;
    for (count, line) in (1..).zip(lines.get(start..)?) {
        for character in line.chars() {
            depth = (depth + usize::from(character == '{'))
                .checked_sub(usize::from(character == '}'))?;
        }
        if depth == 0 && count >= least {
            return Some(start + count);
        }
    }
    None
}

//! Finds the name that a misspelt one was meant to be.

/// The candidate nearest to `misspelt`, if it differs in letter case alone or in at most a third of
/// its characters.
pub fn suggest<'a>(
    misspelt: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST_NAME: usize = 128;
    let allowed = misspelt.len() / 3;
    let distance = |candidate: &str| match candidate.eq_ignore_ascii_case(misspelt) {
        true => 0,
        false => strsim::osa_distance(misspelt, candidate),
    };
    candidates
        .into_iter()
        .filter(|name| {
            *name != misspelt
                && name.len() <= LONGEST_NAME
                && name.len().abs_diff(misspelt.len()) <= allowed
        })
        .map(|name| (distance(name), name))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, name)| name)
}

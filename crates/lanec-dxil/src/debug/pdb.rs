//! A shader's PDB: a [multi-stream file](https://llvm.org/docs/PDB/MsfFile.html) whose sixth stream
//! is a container. As in DXC's, the streams follow one another, and no block is marked as free.

use crate::container::format::word_at;
use crate::container::words;

const MAGIC: &[u8; 32] = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0";
const BLOCK_BYTES: usize = 512;
const CONTAINER_STREAM: usize = 5;
/// The header and the two maps of free blocks come before this one.
const FIRST_BLOCK: usize = 3;
/// The version of the information stream that Visual C++ 7.0 brought.
const INFORMATION_VERSION: u32 = 20_000_404;

/// `digest` is the 16 bytes by which a debugger matches the file to a shader.
pub(crate) fn wrap(container: &[u8], digest: &[u8]) -> Vec<u8> {
    // After the version, a time stamp, an age and the digest comes an empty table of names.
    let start = words([INFORMATION_VERSION, 0, 1]).chain(digest.iter().copied());
    let information: Vec<u8> = start.chain(words([0, 0, 1, 0, 0, 0, 0])).collect();
    let streams: [&[u8]; CONTAINER_STREAM + 1] = [&[], &information, &[], &[], &[], container];

    let blocks = |bytes: usize| bytes.div_ceil(BLOCK_BYTES);
    let stream_blocks: usize = streams.iter().map(|stream| blocks(stream.len())).sum();
    let directory_bytes = 4 * (1 + streams.len() + stream_blocks);
    let directory_start = FIRST_BLOCK + blocks(4 * blocks(directory_bytes));
    let streams_start = directory_start + blocks(directory_bytes);
    let end = streams_start + stream_blocks;

    fn table(numbers: impl IntoIterator<Item = usize>) -> Vec<u8> {
        words(numbers.into_iter().map(|number| number as u32)).collect()
    }
    let header =
        [&MAGIC[..], &table([BLOCK_BYTES, 1, end, directory_bytes, 0, FIRST_BLOCK])].concat();
    let sizes = streams.iter().map(|stream| stream.len());
    let directory = table([streams.len()].into_iter().chain(sizes).chain(streams_start..end));
    let map = table(directory_start..streams_start);

    let mut file = Vec::with_capacity(end * BLOCK_BYTES);
    file.extend(header);
    file.resize(FIRST_BLOCK * BLOCK_BYTES, 0);
    for piece in [&map[..], &directory].into_iter().chain(streams) {
        file.extend_from_slice(piece);
        file.resize(file.len().next_multiple_of(BLOCK_BYTES), 0);
    }
    file
}

/// The container in a PDB from any compiler.
pub(crate) fn unwrap(file: &[u8]) -> Option<Vec<u8>> {
    let header = file.strip_prefix(MAGIC)?;
    let number = |bytes: &[u8], index: usize| word_at(bytes, 4 * index).map(|it| it as usize);
    let block_bytes = number(header, 0).filter(|&bytes| bytes >= BLOCK_BYTES)?;
    let block_at = |block: usize| file.get(block.checked_mul(block_bytes)?..);
    // Blocks may repeat, so a stream could otherwise be far longer than the file.
    let gather = |list: &[u8], first: usize, bytes: usize| {
        let count = (bytes <= file.len()).then_some(bytes.div_ceil(block_bytes))?;
        let blocks =
            (first..first + count).map(|at| block_at(number(list, at)?)?.get(..block_bytes));
        let mut stream = blocks.collect::<Option<Vec<_>>>()?.concat();
        stream.truncate(bytes);
        Some(stream)
    };
    let directory = gather(block_at(number(header, 5)?)?, 0, number(header, 3)?)?;
    let count = number(&directory, 0).filter(|&count| count > CONTAINER_STREAM)?;
    let earlier =
        (1..=CONTAINER_STREAM).map(|at| Some(number(&directory, at)?.div_ceil(block_bytes)));
    let first = 1 + count + earlier.sum::<Option<usize>>()?;
    gather(&directory, first, number(&directory, 1 + CONTAINER_STREAM)?)
}

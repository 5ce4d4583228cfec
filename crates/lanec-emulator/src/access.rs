//! Loads, stores and atomics in device memory, scratch and LDS (chapters 8, 11 and 12 of the
//! guide).

use crate::memory::number;
use crate::program::{Shared, Step};
use crate::scalar::step;
use crate::syntax::{Operand, Source, Syntax};
use crate::vector::{Format, split_formats};
use crate::wave::{EXEC, LANES, PRIVATE_APERTURE, Queue, SHARED_APERTURE, Wave, halves};
use crate::{Fault, Result};

const ADDRESS: Format = Format::Unsigned(64);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Segment {
    Global,
    Scratch,
    Lds,
    /// The address says which of the others it is.
    Flat,
}

#[derive(Clone, Copy)]
struct Address {
    segment: Segment,
    vector: Operand,
    scalar: Operand,
    offset: i64,
}

impl Address {
    fn bytes<'a>(
        &self,
        wave: &'a mut Wave,
        shared: &'a mut Shared,
        lane: usize,
        count: usize,
        writes: bool,
    ) -> Result<&'a mut [u8]> {
        let base =
            wave.read(self.vector, lane, ADDRESS).wrapping_add(wave.read(self.scalar, 0, ADDRESS));
        let address = base.wrapping_add_signed(self.offset);
        let (name, memory) = match (self.segment, (base >> 32) as u32) {
            (Segment::Lds, _) | (Segment::Flat, SHARED_APERTURE) => ("LDS", &mut shared.lds),
            (Segment::Scratch, _) | (Segment::Flat, PRIVATE_APERTURE) => {
                ("scratch", &mut wave.scratch[lane])
            }
            _ => return shared.memory.bytes(address, count, writes),
        };
        let start = address as u32 as usize;
        let found = memory.get_mut(start..start + count);
        found.ok_or_else(|| Fault(format!("{count} bytes at {start:#x} lie outside {name}")))
    }

    /// Notes an access that will write a register, or none.
    fn issue(&self, wave: &mut Wave, result: Option<Operand>) {
        let queues: &[Queue] = match (self.segment, result) {
            (Segment::Lds, _) => &[Queue::Lds],
            // Another counter counts vector stores, and nothing here depends on it.
            (_, None) => &[],
            (Segment::Flat, _) => &[Queue::Vector, Queue::Scalar],
            _ => &[Queue::Vector],
        };
        queues.iter().for_each(|&queue| wave.pending.issue(queue, result.map_or(0..0, halves)));
    }
}

pub(crate) fn scalar_load(syntax: &Syntax) -> Option<Step> {
    let &[result, base, index] = &syntax.operands[..] else { return None };
    let offset = syntax.number("offset").unwrap_or(0);
    Some(Box::new(move |wave, shared| {
        let address = wave.read(base, 0, ADDRESS).wrapping_add(wave.read(index, 0, ADDRESS));
        let address = address.wrapping_add_signed(offset) & !3;
        let bytes = shared.memory.bytes(address, 4 * result.words, false)?;
        for (index, word) in bytes.chunks(4).enumerate() {
            wave.write(result.word(index), 0, number(word));
        }
        wave.pending.issue(Queue::Scalar, halves(result));
        Ok(())
    }))
}

pub(crate) fn decode(syntax: &Syntax) -> Option<Step> {
    let (segment, name) = syntax.name.split_once('_')?;
    let segment = match segment {
        "global" => Segment::Global,
        "scratch" => Segment::Scratch,
        "ds" => Segment::Lds,
        "flat" => Segment::Flat,
        _ => return None,
    };
    let mut operands = syntax.operands.clone();
    let has_scalar = matches!(segment, Segment::Global | Segment::Scratch);
    let scalar = if has_scalar { operands.pop()? } else { Operand::new(Source::Nothing) };
    let has_result = ["load", "_rtn", "permute"].iter().any(|part| name.contains(part))
        || name.starts_with("atomic") && syntax.has("glc");
    let mut result = has_result.then(|| operands.remove(0));
    let (&vector, data) = operands.split_first()?;
    let address = Address { segment, vector, scalar, offset: syntax.number("offset").unwrap_or(0) };
    if name.contains("permute") {
        return permute(name == "bpermute_b32", result?, address, data[0]);
    }
    let half = name.contains("d16").then(|| name.contains("_hi").into());
    let plain = name.replace("_d16", "").replace("_hi", "").replace("_rtn", "");
    let (name, format, _) = split_formats(plain.trim_start_matches("atomic_"))?;
    let size = format.bits() as usize / 8;
    // An instruction with two addresses is like two instructions, with offsets in units of its
    // size.
    let addresses: Vec<Address> = match name.split_once("_2addr") {
        Some((_, stride)) => {
            let unit = size as i64 * if stride.is_empty() { 1 } else { 64 };
            let at = |name| Address { offset: unit * syntax.number(name).unwrap_or(0), ..address };
            ["offset0", "offset1"].map(at).into()
        }
        None => vec![address],
    };
    match name.split("_2addr").next()? {
        "load" => {
            result.as_mut()?.half = half;
            load(result?, addresses, format)
        }
        "store" => {
            let data = data.iter().map(|&operand| Operand { half, ..operand });
            store(addresses.into_iter().zip(data).collect(), size)
        }
        name => atomic(name, format, result, address, data),
    }
}

/// The register of a range that holds four of the bytes.
fn part(operand: Operand, index: usize) -> Operand {
    Operand { half: operand.half, ..operand.word(index) }
}

fn load(result: Operand, addresses: Vec<Address>, format: Format) -> Option<Step> {
    let size = format.bits() as usize / 8;
    let word_format = format.with_bits(format.bits().min(32));
    Some(Box::new(move |wave, shared| {
        let mut words = Vec::with_capacity(result.words);
        for lane in wave.active_lanes() {
            for address in &addresses {
                let bytes = address.bytes(wave, shared, lane, size, false)?;
                words.extend(bytes.chunks(4).map(|word| word_format.integer(number(word)) as u64));
            }
            for (index, word) in words.drain(..).enumerate() {
                wave.write(part(result, index), lane, word);
            }
        }
        addresses[0].issue(wave, Some(result));
        Ok(())
    }))
}

fn store(stores: Vec<(Address, Operand)>, size: usize) -> Option<Step> {
    Some(Box::new(move |wave, shared| {
        for lane in wave.active_lanes() {
            for &(address, data) in &stores {
                let mut bytes = [0; 16];
                for (index, word) in bytes.chunks_mut(4).take(data.words).enumerate() {
                    word.copy_from_slice(&wave.word(part(data, index), lane).to_le_bytes());
                }
                address.bytes(wave, shared, lane, size, true)?.copy_from_slice(&bytes[..size]);
            }
        }
        stores[0].0.issue(wave, None);
        Ok(())
    }))
}

fn atomic(
    name: &str,
    format: Format,
    result: Option<Operand>,
    address: Address,
    data: &[Operand],
) -> Option<Step> {
    let words = format.bits() as usize / 32;
    let given = Operand { words, ..data[0] };
    // The value to compare with is an operand of its own in LDS, and else follows the new value.
    let following =
        if data[0].words > words { Operand { words, ..given.word(words) } } else { given };
    let compared = data.get(1).copied().unwrap_or(following);
    // Each rule takes the old value, the operand and the value to compare with.
    let rule: fn(Format, u64, u64, u64) -> u64 = match (name, format) {
        ("swap" | "storexchg", _) => |_, _, new, _| new,
        ("cmpswap" | "cmpstore", _) => {
            |_, old, new, expected| if old == expected { new } else { old }
        }
        ("add", Format::Float(_)) => |it, old, new, _| it.round(it.float(old) + it.float(new)),
        ("min", Format::Float(_)) => |it, old, new, _| it.round(it.float(old).min(it.float(new))),
        ("max", Format::Float(_)) => |it, old, new, _| it.round(it.float(old).max(it.float(new))),
        ("add", _) => |_, old, new, _| old.wrapping_add(new),
        ("sub", _) => |_, old, new, _| old.wrapping_sub(new),
        ("min", _) => |it, old, new, _| it.integer(old).min(it.integer(new)) as u64,
        ("max", _) => |it, old, new, _| it.integer(old).max(it.integer(new)) as u64,
        ("and", _) => |_, old, new, _| old & new,
        ("or", _) => |_, old, new, _| old | new,
        ("xor", _) => |_, old, new, _| old ^ new,
        ("inc", _) => |_, old, bound, _| if old >= bound { 0 } else { old + 1 },
        ("dec", _) => |_, old, bound, _| old.wrapping_sub(1).min(bound),
        _ => return None,
    };
    Some(Box::new(move |wave, shared| {
        for lane in wave.active_lanes() {
            let [new, expected] = [given, compared].map(|operand| wave.read(operand, lane, format));
            let bytes = address.bytes(wave, shared, lane, 4 * words, true)?;
            let old = number(bytes);
            bytes.copy_from_slice(&rule(format, old, new, expected).to_le_bytes()[..4 * words]);
            result.into_iter().for_each(|result| wave.write(result, lane, old));
        }
        address.issue(wave, result);
        Ok(())
    }))
}

/// Moves words between lanes through the hardware of LDS. An inactive lane gives zero.
fn permute(is_gather: bool, result: Operand, address: Address, data: Operand) -> Option<Step> {
    step(move |wave| {
        let mut moved = [0; LANES];
        for lane in wave.active_lanes() {
            let other =
                (i64::from(wave.word(address.vector, lane)) + address.offset) as usize / 4 % LANES;
            let (to, from) = if is_gather { (lane, other) } else { (other, lane) };
            moved[to] = wave.word(data, from) * (wave.scalars[EXEC] >> from & 1);
        }
        wave.active_lanes().for_each(|lane| wave.write(result, lane, moved[lane].into()));
        address.issue(wave, Some(result));
    })
}

//! Images and samplers, with the descriptors that ROCm's runtime makes (chapter 10 of the guide).
//!
//! Texels lie row by row with no tiling, in one level, and have four channels.

use crate::memory::{Memory, number};
use crate::program::Step;
use crate::syntax::{Operand, Source, Syntax};
use crate::vector::Format;
use crate::wave::{Queue, Wave, halves};
use crate::{Device, Result, fault};

/// The numbers are those of a descriptor's type field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageShape {
    Buffer = 0,
    Line = 8,
    Plane = 9,
    Volume = 10,
    LineArray = 12,
    PlaneArray = 13,
}

/// The numbers are those of a descriptor's format field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TexelFormat {
    Unorm8 = 42,
    Unsigned32 = 61,
    Signed32 = 62,
    Float32 = 63,
}

#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub shape: ImageShape,
    pub format: TexelFormat,
    /// The width, the height, and the depth or the number of layers.
    pub size: [u32; 3],
    /// The address of the texels.
    pub address: u64,
}

/// What a coordinate outside an image gives. The numbers are those of a sampler's clamp fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    Repeat = 0,
    Mirror = 1,
    Edge = 2,
    Border = 6,
}

#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    pub addressing: Addressing,
    pub is_normalized: bool,
    pub is_linear: bool,
}

impl Device {
    /// Gives the address of an image's descriptor, which is what a kernel takes.
    pub fn describe_image(&mut self, image: &Image) -> u64 {
        let Image { shape, format, size: [width, height, depth], address } = *image;
        let mut words = [0; 12];
        words[..5].copy_from_slice(&match shape {
            ImageShape::Buffer => {
                [address as u32, (address >> 32) as u32, width, (format as u32) << 12, 0]
            }
            _ => [
                (address >> 8) as u32,
                (address >> 40) as u32 | (format as u32) << 20 | (width - 1) << 30,
                (width - 1) >> 2 | (height - 1) << 14,
                (shape as u32) << 28,
                depth - 1,
            ],
        });
        // The runtime adds HSA's numbers for the channels' type and order, and the width.
        let channel_type = match format {
            TexelFormat::Unorm8 => 2,
            TexelFormat::Signed32 => 10,
            TexelFormat::Unsigned32 => 13,
            TexelFormat::Float32 => 15,
        };
        words[8..11].copy_from_slice(&[channel_type, 8, width]);
        self.memory.allocate(words.map(u32::to_le_bytes).concat(), false)
    }

    pub fn describe_sampler(&mut self, sampler: &Sampler) -> u64 {
        let first = (sampler.addressing as u32 * 0o111) | u32::from(!sampler.is_normalized) << 15;
        let filters = (u32::from(sampler.is_linear) * 0b101) << 20;
        self.memory.allocate([first, 0, filters, 0].map(u32::to_le_bytes).concat(), false)
    }
}

impl Image {
    fn of(wave: &Wave, descriptor: Operand) -> Result<Image> {
        use ImageShape::*;
        use TexelFormat::*;
        let word = |index| wave.word(descriptor.word(index), 0);
        let (format, size, address) = match descriptor.words {
            4 => (
                word(3) >> 12 & 63,
                [word(2), 1, 1],
                u64::from(word(1) & 0xffff) << 32 | u64::from(word(0)),
            ),
            _ => (
                word(1) >> 20 & 0xff,
                [word(1) >> 30 | (word(2) & 0xfff) << 2, word(2) >> 14 & 0x3fff, word(4) & 0x1fff]
                    .map(|last| last + 1),
                u64::from(word(1) & 0xff) << 40 | u64::from(word(0)) << 8,
            ),
        };
        let shapes = [Buffer, Line, Plane, Volume, LineArray, PlaneArray];
        let shape = shapes.into_iter().find(|&known| known as u32 == word(3) >> 28);
        let format = [Unorm8, Unsigned32, Signed32, Float32]
            .into_iter()
            .find(|&known| known as u32 == format);
        match shape.zip(format) {
            Some((shape, format)) => Ok(Image { shape, format, size, address }),
            None => fault("the registers hold no descriptor that the emulator knows"),
        }
    }

    /// Which of the three sizes each coordinate of an instruction goes along.
    fn axes(&self) -> &'static [usize] {
        match self.shape {
            ImageShape::Buffer | ImageShape::Line => &[0],
            ImageShape::Plane => &[0, 1],
            ImageShape::LineArray => &[0, 2],
            ImageShape::Volume | ImageShape::PlaneArray => &[0, 1, 2],
        }
    }

    fn texel<'a>(
        &self,
        memory: &'a mut Memory,
        at: [i64; 3],
        writes: bool,
    ) -> Result<Option<&'a mut [u8]>> {
        let size = self.size.map(i64::from);
        if (0..3).any(|axis| !(0..size[axis]).contains(&at[axis])) {
            return Ok(None);
        }
        let bytes = if self.format == TexelFormat::Unorm8 { 4 } else { 16 };
        let index = at[0] + size[0] * (at[1] + size[1] * at[2]);
        memory.bytes(self.address + index as u64 * bytes, bytes as usize, writes).map(Some)
    }

    fn read(&self, memory: &mut Memory, at: [i64; 3]) -> Result<Option<[u32; 4]>> {
        Ok(self.texel(memory, at, false)?.map(|bytes| {
            [0, 1, 2, 3].map(|channel| match self.format {
                TexelFormat::Unorm8 => (f32::from(bytes[channel]) / 255.0).to_bits(),
                _ => number(&bytes[4 * channel..][..4]) as u32,
            })
        }))
    }

    fn write(&self, memory: &mut Memory, at: [i64; 3], channels: [u32; 4]) -> Result<()> {
        let normalized = |bits| (f32::from_bits(bits) * 255.0).round_ties_even() as u8;
        match self.texel(memory, at, true)? {
            Some(bytes) if bytes.len() == 4 => bytes.copy_from_slice(&channels.map(normalized)),
            Some(bytes) => bytes.copy_from_slice(&channels.map(u32::to_le_bytes).concat()),
            None => {}
        }
        Ok(())
    }

    fn sample(&self, memory: &mut Memory, sampler: [u32; 4], point: &[f64]) -> Result<[u32; 4]> {
        let is_linear = sampler[2] >> 20 & 1 == 1;
        // Each texel that contributes, with its weight.
        let mut taps = vec![([0; 3], 1.0)];
        for (&axis, &coordinate) in self.axes().iter().zip(point) {
            let size = i64::from(self.size[axis]);
            let scaled = coordinate * if sampler[0] >> 15 & 1 == 1 { 1.0 } else { size as f64 };
            // The hardware keeps eight bits of a coordinate's fraction.
            let fixed = (scaled * 256.0).round() / 256.0;
            let mode = sampler[0] >> (3 * axis) & 7;
            let along = if axis == 2 && self.shape != ImageShape::Volume {
                vec![((coordinate.round_ties_even() as i64).clamp(0, size - 1), 1.0)]
            } else if is_linear {
                let lower = (fixed - 0.5).floor();
                let weight = fixed - 0.5 - lower;
                [(lower, 1.0 - weight), (lower + 1.0, weight)]
                    .map(|(at, weight)| (wrap(at as i64, size, mode), weight))
                    .into()
            } else {
                vec![(wrap(fixed.floor() as i64, size, mode), 1.0)]
            };
            let pairs = taps.iter().flat_map(|tap| along.iter().map(move |next| (*tap, next)));
            let joined = pairs.map(|((mut at, weight), &(index, factor)): (([i64; 3], f64), _)| {
                at[axis] = index;
                (at, weight * factor)
            });
            taps = joined.collect();
        }
        let one = 1f32.to_bits();
        let border = [[0; 4], [0, 0, 0, one], [one; 4], [0; 4]][sampler[3] as usize >> 30];
        let mut sum = [0.0; 4];
        for (at, weight) in taps {
            let texel = self.read(memory, at)?.unwrap_or(border);
            if !is_linear {
                return Ok(texel);
            }
            (0..4).for_each(|channel| {
                sum[channel] += weight * f64::from(f32::from_bits(texel[channel]))
            });
        }
        Ok(sum.map(|channel| (channel as f32).to_bits()))
    }
}

fn wrap(index: i64, size: i64, mode: u32) -> i64 {
    let in_pair = index.rem_euclid(2 * size);
    match mode {
        _ if mode == Addressing::Repeat as u32 => index.rem_euclid(size),
        _ if mode == Addressing::Mirror as u32 => in_pair.min(2 * size - 1 - in_pair),
        _ if mode == Addressing::Edge as u32 => index.clamp(0, size - 1),
        _ => index,
    }
}

/// The registers of some operands one by one, or the halves of those.
fn components(operands: &[Operand], are_halves: bool) -> Vec<Operand> {
    let words =
        operands.iter().flat_map(|operand| (0..operand.words).map(|index| operand.word(index)));
    let halves: &[Option<usize>] = if are_halves { &[Some(0), Some(1)] } else { &[None] };
    words.flat_map(|word| halves.iter().map(move |&half| Operand { half, ..word })).collect()
}

pub(crate) fn decode(syntax: &Syntax) -> Option<Step> {
    if syntax.name.starts_with("buffer_gl") {
        return crate::scalar::step(|_| {});
    }
    let (&data, rest) = syntax.operands.split_first()?;
    let first_scalar =
        rest.iter().position(|operand| matches!(operand.source, Source::Scalar(_)))?;
    let descriptor = rest[first_scalar];
    let sampler = syntax.name.starts_with("image_sample").then(|| rest[first_scalar + 1]);
    let writes = syntax.name.contains("store");
    let mask = match syntax.name.split_once("format_") {
        Some((_, channels)) => (1 << channels.len()) - 1,
        None if ["load", "store", "sample"].iter().any(|it| syntax.name.contains(it)) => {
            syntax.number("dmask")?
        }
        None => return None,
    };
    let has_short_data = syntax.has("d16") || syntax.name.contains("d16");
    let channels: Vec<(usize, Operand)> = (0..4)
        .filter(|channel| mask >> channel & 1 == 1)
        .zip(components(&[data], has_short_data))
        .collect();
    let coordinate_bits = if syntax.has("a16") { 16 } else { 32 };
    let coordinates = components(&rest[..first_scalar], coordinate_bits == 16);
    let has_gradients = syntax.name.starts_with("image_sample_d");
    let has_short_gradients = syntax.name.ends_with("g16");
    let [half, single] = [16, 32].map(Format::Float);
    Some(Box::new(move |wave, shared| {
        let image = Image::of(wave, descriptor)?;
        let is_array = matches!(image.shape, ImageShape::LineArray | ImageShape::PlaneArray);
        // With one level the gradients change nothing. Short ones are padded to whole registers.
        let axes = if has_gradients { image.axes().len() - usize::from(is_array) } else { 0 };
        let gradient_words = 2 * if has_short_gradients { axes.div_ceil(2) } else { axes };
        let gradients = gradient_words * 32 / coordinate_bits as usize;
        for lane in wave.active_lanes() {
            let given =
                coordinates[gradients..].iter().map(|&operand| u64::from(wave.word(operand, lane)));
            let mut at = [0; 3];
            for (&axis, bits) in image.axes().iter().zip(given.clone()) {
                at[axis] = Format::Unsigned(coordinate_bits).integer(bits) as i64;
            }
            if writes {
                let mut texel = [0; 4];
                for &(channel, operand) in &channels {
                    let bits = wave.word(operand, lane);
                    texel[channel] = if has_short_data {
                        single.round(half.float(bits.into())) as u32
                    } else {
                        bits
                    };
                }
                image.write(shared.memory, at, texel)?;
                continue;
            }
            let texel = match sampler {
                Some(sampler) => {
                    let point: Vec<f64> =
                        given.map(|bits| Format::Float(coordinate_bits).float(bits)).collect();
                    image.sample(
                        shared.memory,
                        [0, 1, 2, 3].map(|index| wave.word(sampler.word(index), 0)),
                        &point,
                    )?
                }
                None => image.read(shared.memory, at)?.unwrap_or_default(),
            };
            for &(channel, operand) in &channels {
                let bits = texel[channel].into();
                wave.write(
                    operand,
                    lane,
                    if has_short_data { half.round(single.float(bits)) } else { bits },
                );
            }
        }
        if !writes {
            wave.pending.issue(Queue::Vector, halves(data));
        }
        Ok(())
    }))
}

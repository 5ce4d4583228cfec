//! A buffer as a PNG file.

use crate::description::buffer::Buffer;
use crate::error::{Error, Result};
use png::ColorType;

/// Encodes the first slice and mip level, with 8 bits a channel. Floats run from 0 to 1, integers
/// over their range.
pub(crate) fn encode_png(buffer: &Buffer) -> Result<Vec<u8>> {
    let [width, height, _] = buffer.texture_layout()?.extent;
    let color = match buffer.channels {
        1 => ColorType::Grayscale,
        3 => ColorType::Rgb,
        4 => ColorType::Rgba,
        _ => {
            return Err(buffer
                .position
                .error(format!("'{}' needs 1, 3 or 4 Channels to be a PNG", buffer.name)));
        }
    };
    let format = buffer.format;
    let to_byte = |bits| {
        if format.is_float() {
            (format.float(bits) * 255.0).round() as u8
        } else {
            (bits >> (format.bits() - 8)) as u8
        }
    };
    let sample_count = width as usize * height as usize * buffer.channels as usize;
    let samples: Vec<u8> = format.values(&buffer.bytes).take(sample_count).map(to_byte).collect();

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(color);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&samples));
    written.map_err(|cause| {
        Error::new(format!("cannot encode '{}' as a PNG: {cause}", buffer.name))
    })?;
    Ok(file)
}

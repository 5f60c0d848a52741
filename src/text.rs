//! Text of bounded length, made without allocating, and always printable UTF-8.

use crate::limits::CCSCHED_NAME_SIZE;
use std::ffi::CStr;
use std::fmt::{self, Write};

pub type Name = Text<CCSCHED_NAME_SIZE>;
/// Holds two names and the longest message.
pub type Line = Text<640>;

const CUT: &str = "...";

/// Always has a NUL after its text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Text<const SIZE: usize> {
    bytes: [u8; SIZE],
    len: usize,
}

impl<const SIZE: usize> Default for Text<SIZE> {
    fn default() -> Self {
        Self { bytes: [0; SIZE], len: 0 }
    }
}

/// Controls, and characters that break a line or change its direction.
fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Hands out the text for `bytes` in pieces that must not be split.
fn escape(bytes: &[u8], mut piece: impl FnMut(&str) -> fmt::Result) -> fmt::Result {
    let hex = |byte: &u8| Text::<5>::of(format_args!("\\x{byte:02X}"));
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            let mut buffer = [0; 4];
            match character.encode_utf8(&mut buffer) {
                text if is_unprintable(character) => {
                    text.as_bytes().iter().try_for_each(|byte| piece(hex(byte).as_str()))
                }
                _ if character == '\\' => piece("\\\\"),
                text => piece(text),
            }?;
        }
        chunk.invalid().iter().try_for_each(|byte| piece(hex(byte).as_str()))?;
    }
    Ok(())
}

impl<const SIZE: usize> Text<SIZE> {
    /// Stops at the first piece that does not fit.
    pub fn of(arguments: fmt::Arguments) -> Self {
        let mut text = Self::default();
        let _ = text.write_fmt(arguments);
        text
    }

    /// A user's bytes, escaped, and cut short with a mark if they do not fit.
    pub fn escaped(bytes: &[u8]) -> Self {
        let (mut text, mut cut_at) = (Self::default(), 0);
        let whole = escape(bytes, |piece| {
            text.write_str(piece)?;
            if text.len + CUT.len() < SIZE {
                cut_at = text.len;
            }
            Ok(())
        });
        if whole.is_err() {
            text.bytes[cut_at..].fill(0);
            text.len = cut_at;
            let _ = text.write_str(CUT);
        }
        text
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn as_str(&self) -> &str {
        std::str::from_utf8(&self.bytes[..self.len]).expect("only whole strings are written")
    }

    pub fn as_c_str(&self) -> &CStr {
        CStr::from_bytes_until_nul(&self.bytes).expect("the last byte is never written")
    }

    pub fn padded(&self) -> [u8; SIZE] {
        self.bytes
    }
}

impl<const SIZE: usize> Write for Text<SIZE> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let end = self.len + text.len();
        self.bytes[..SIZE - 1]
            .get_mut(self.len..end)
            .ok_or(fmt::Error)?
            .copy_from_slice(text.as_bytes());
        self.len = end;
        Ok(())
    }
}

impl<const SIZE: usize> fmt::Display for Text<SIZE> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_bytes_stay_text() {
        let name = Name::escaped(b"a\"%s\\\n\0\xFF\xC3\xA9\xE2\x80\xAE");
        assert_eq!(name.as_str(), "a\"%s\\\\\\x0A\\x00\\xFF\u{E9}\\xE2\\x80\\xAE");
    }

    #[test]
    fn a_cut_falls_between_pieces() {
        assert_eq!(Text::<8>::escaped(b"1234567").as_str(), "1234567");
        assert_eq!(Text::<8>::escaped(b"12345678").as_str(), "1234...");
        assert_eq!(Text::<8>::escaped(b"12\n\n").as_str(), "12...");
        assert_eq!(Text::<8>::escaped("123\u{E9}\u{E9}\u{E9}".as_bytes()).as_c_str(), c"123...");
    }
}

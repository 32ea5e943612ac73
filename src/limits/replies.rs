//! Reads the bodies of outside services' replies, so that only a few large ones are in memory at once.

use std::io::{self, Read};
use std::time::Duration;

use super::{KIBIBYTE, MEBIBYTE, Permit, Semaphore};

/// Any number of these may be read at once.
const MAX_SMALL_BYTES: usize = 128 * KIBIBYTE;
/// A page of a list, or a PDF. Several fit, so that one slow service does not hold up the others.
const MAX_MEDIUM_BYTES: usize = 2 * MEBIBYTE;
const MAX_MEDIUM_AT_ONCE: usize = 4;
pub const MAX_REPLY_BYTES: usize = 10 * MEBIBYTE;

pub struct Replies {
    /// The larger last.
    sizes: [Size; 2],
    max_wait: Duration,
}

struct Size {
    max_bytes: usize,
    places: Semaphore,
}

pub enum ReplyError {
    TooLarge,
    /// Other large replies kept it waiting for too long.
    NoRoom,
    Io(io::Error),
}

impl Replies {
    pub fn new(max_wait: Duration) -> Self {
        let medium = Size { max_bytes: MAX_MEDIUM_BYTES, places: Semaphore::new(MAX_MEDIUM_AT_ONCE) };
        let large = Size { max_bytes: MAX_REPLY_BYTES, places: Semaphore::new(1) };
        Self { sizes: [medium, large], max_wait }
    }

    /// Only as much as a small reply may have.
    pub fn read_start(&self, mut reader: impl Read) -> Result<Vec<u8>, ReplyError> {
        let mut body = Vec::new();
        read_up_to(&mut reader, MAX_SMALL_BYTES, &mut body)?;
        Ok(body)
    }

    /// Unless the body is small, it comes with a permit, to be held until it has been parsed.
    pub fn read(&self, mut reader: impl Read, length: Option<u64>) -> Result<(Vec<u8>, Option<Permit>), ReplyError> {
        let mut body = Vec::new();
        let mut permit = None;
        let mut is_whole = read_up_to(&mut reader, MAX_SMALL_BYTES, &mut body)?;
        for size in &self.sizes {
            if is_whole || length.is_some_and(|length| length > size.max_bytes as u64) {
                continue;
            }
            permit = Some(size.places.acquire(self.max_wait).ok_or(ReplyError::NoRoom)?);
            is_whole = read_up_to(&mut reader, size.max_bytes, &mut body)?;
        }
        if !is_whole {
            return Err(ReplyError::TooLarge);
        }
        Ok((body, permit))
    }
}

/// Whether the body ended within `max_bytes`.
fn read_up_to(reader: &mut impl Read, max_bytes: usize, body: &mut Vec<u8>) -> Result<bool, ReplyError> {
    let one_too_many = max_bytes + 1 - body.len();
    reader.take(one_too_many as u64).read_to_end(body).map_err(ReplyError::Io)?;
    Ok(body.len() <= max_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(replies: &Replies, length: usize) -> Result<(Vec<u8>, Option<Permit>), ReplyError> {
        replies.read(io::repeat(b'x').take(length as u64), None)
    }

    #[test]
    fn a_reply_of_unknown_length_is_read_whole_up_to_the_limit() {
        let replies = Replies::new(Duration::ZERO);
        for limit in [MAX_SMALL_BYTES, MAX_MEDIUM_BYTES, MAX_REPLY_BYTES - 1] {
            for length in [limit, limit + 1] {
                assert!(read(&replies, length).is_ok_and(|(body, _)| body.len() == length));
            }
        }
        assert!(matches!(read(&replies, MAX_REPLY_BYTES + 1), Err(ReplyError::TooLarge)));
    }

    #[test]
    fn a_large_reply_in_memory_holds_up_only_other_large_ones() {
        let replies = Replies::new(Duration::ZERO);
        let large = read(&replies, MAX_REPLY_BYTES);
        assert!(matches!(read(&replies, MAX_REPLY_BYTES), Err(ReplyError::NoRoom)));
        assert!(read(&replies, MAX_MEDIUM_BYTES).is_ok());
        drop(large);
        assert!(read(&replies, MAX_REPLY_BYTES).is_ok());
    }
}

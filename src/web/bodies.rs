//! Reads request bodies, so that all the unfinished ones together stay within one bound.

use std::collections::BTreeMap;
use std::time::Duration;

use actix_web::HttpRequest;
use actix_web::http::header;
use actix_web::web::Payload;
use futures_util::StreamExt;
use parking_lot::Mutex;

use super::connections::Connection;
use crate::limits::MEBIBYTE;

const MAX_UNFINISHED_BYTES: usize = 8 * MEBIBYTE;

#[derive(Clone, Copy)]
pub struct BodyLimit {
    pub bytes: usize,
    pub time: Duration,
}

pub enum BodyError {
    TooLarge,
    /// The client hung up, or ran out of time.
    Incomplete,
    /// Newer bodies took its room.
    Displaced,
}

/// When there is no room, the oldest body is dropped. Refusing the newest would let stalled ones shut Stripe out.
#[derive(Default)]
pub struct Bodies(Mutex<Unfinished>);

#[derive(Default)]
struct Unfinished {
    /// By order of arrival.
    buffers: BTreeMap<u64, Vec<u8>>,
    bytes: usize,
    arrivals: u64,
}

/// One body's place among the unfinished, which it leaves when dropped.
struct Place<'a> {
    bodies: &'a Bodies,
    number: u64,
}

impl Bodies {
    pub async fn read(&self, request: &HttpRequest, body: Payload, limit: BodyLimit) -> Result<Vec<u8>, BodyError> {
        if stated_length(request).is_some_and(|length| length > limit.bytes) {
            return Err(BodyError::TooLarge);
        }
        let connection = Connection::of(request);
        connection.wait_for_client();
        let read = tokio::time::timeout(limit.time, self.collect(body, limit.bytes)).await;
        connection.start_work();
        read.unwrap_or(Err(BodyError::Incomplete))
    }

    async fn collect(&self, mut body: Payload, max_bytes: usize) -> Result<Vec<u8>, BodyError> {
        let place = self.new_place();
        let mut length = 0;
        while let Some(chunk) = body.next().await {
            let chunk = chunk.map_err(|_| BodyError::Incomplete)?;
            length += chunk.len();
            if length > max_bytes {
                return Err(BodyError::TooLarge);
            }
            place.append(&chunk)?;
        }
        place.take().ok_or(BodyError::Displaced)
    }

    fn new_place(&self) -> Place<'_> {
        let mut unfinished = self.0.lock();
        unfinished.arrivals += 1;
        let number = unfinished.arrivals;
        unfinished.buffers.insert(number, Vec::new());
        Place { bodies: self, number }
    }
}

impl Unfinished {
    fn remove(&mut self, number: u64) -> Option<Vec<u8>> {
        let buffer = self.buffers.remove(&number)?;
        self.bytes -= buffer.len();
        Some(buffer)
    }

    fn oldest_with_bytes(&self) -> Option<u64> {
        let (number, _) = self.buffers.iter().find(|(_, buffer)| !buffer.is_empty())?;
        Some(*number)
    }
}

impl Place<'_> {
    fn append(&self, chunk: &[u8]) -> Result<(), BodyError> {
        let mut unfinished = self.bodies.0.lock();
        let buffer = unfinished.buffers.get_mut(&self.number).ok_or(BodyError::Displaced)?;
        buffer.extend_from_slice(chunk);
        unfinished.bytes += chunk.len();
        while unfinished.bytes > MAX_UNFINISHED_BYTES
            && let Some(oldest) = unfinished.oldest_with_bytes()
        {
            unfinished.remove(oldest);
        }
        Ok(())
    }

    fn take(&self) -> Option<Vec<u8>> {
        self.bodies.0.lock().remove(self.number)
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.take();
    }
}

pub fn stated_length(request: &HttpRequest) -> Option<usize> {
    request.headers().get(header::CONTENT_LENGTH)?.to_str().ok()?.parse().ok()
}

//! Receiving a form with files. Each goes to an encrypted spool as it arrives, and is gone when the request ends.
//!
//! The route is marked `with_files`. Its form has `enctype="multipart/form-data"`, and `context.stamp()` before
//! `context.field(..).file()`, or `.kind("files")` for several. The handler calls `context.uploads()`.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use actix_multipart::{Field, Multipart};
use actix_web::HttpRequest;
use actix_web::web::{self, Data, Payload};
use futures_util::{Stream, StreamExt};
use subtle::ConstantTimeEq;
use tokio::time::timeout;

use super::Fields;
use super::csrf::csrf_token_of;
use crate::fiscal::text;
use crate::limits::{KIBIBYTE, MEBIBYTE, Permit};
use crate::refusal::Refusal;
use crate::store::free_bytes;
use crate::vault::Spool;
use crate::web::State;
use crate::web::bodies::stated_length;

/// Of all the files of one form.
const MAX_BYTES: usize = 1024 * MEBIBYTE;
const MAX_FILES: usize = 48;
const MAX_FIELDS: usize = 100;
const MAX_FIELD_BYTES: usize = 8 * KIBIBYTE;
const MAX_NAME_CHARS: usize = 120;
/// What an upload must leave free, so that the database can still be written to.
const SPARE_DISK_BYTES: u64 = 256 * MEBIBYTE as u64;
const BATCH_BYTES: usize = 256 * KIBIBYTE;
const MAX_SILENCE: Duration = Duration::from_secs(30);
const MAX_TIME: Duration = Duration::from_secs(3600);

pub struct Upload {
    /// As the sender's computer has it.
    pub name: String,
    pub content: Spool,
}

/// The files of a request, or why they were not taken.
#[derive(Default)]
pub(super) struct Uploads {
    files: Vec<Upload>,
    refusal: Option<Refusal>,
    /// Held until the handler is done with the files.
    place: Option<Permit>,
}

/// Call it only for a user whose role may use the route.
pub(super) async fn receive(
    state: &Data<State>,
    request: &HttpRequest,
    token: &str,
    body: Payload,
) -> (Fields, Uploads) {
    let mut receiver = Receiver {
        state,
        csrf: csrf_token_of(token),
        stated_bytes: stated_length(request).unwrap_or_default(),
        bytes: 0,
        fields: Fields::default(),
        uploads: Uploads::default(),
    };
    let received = timeout(MAX_TIME, receiver.receive(Multipart::new(request.headers(), body))).await;
    if let Err(refusal) = received.unwrap_or(Err(Refusal::UploadIncomplete)) {
        receiver.uploads = Uploads { refusal: Some(refusal), ..Uploads::default() };
    }
    (receiver.fields, receiver.uploads)
}

struct Receiver<'a> {
    state: &'a State,
    csrf: String,
    stated_bytes: usize,
    bytes: usize,
    fields: Fields,
    uploads: Uploads,
}

impl Receiver<'_> {
    async fn receive(&mut self, mut form: Multipart) -> Result<(), Refusal> {
        while let Some(part) = next(&mut form).await? {
            let file_name = part.content_disposition().and_then(|it| it.get_filename()).map(str::to_owned);
            // A file input that was left empty is sent with an empty name.
            match file_name.filter(|name| !name.is_empty()) {
                Some(name) => self.receive_file(&name, part).await?,
                None => self.receive_field(part).await?,
            }
        }
        Ok(())
    }

    async fn receive_field(&mut self, mut part: Field) -> Result<(), Refusal> {
        if self.fields.0.len() == MAX_FIELDS {
            return Err(Refusal::UploadIncomplete);
        }
        let mut value = Vec::new();
        while let Some(chunk) = next(&mut part).await? {
            value.extend_from_slice(&chunk);
            if value.len() > MAX_FIELD_BYTES {
                return Err(Refusal::TextTooLong { limit: MAX_FIELD_BYTES });
            }
        }
        self.fields.0.push((part.name().unwrap_or_default().to_owned(), String::from_utf8_lossy(&value).into_owned()));
        Ok(())
    }

    async fn receive_file(&mut self, name: &str, mut part: Field) -> Result<(), Refusal> {
        self.admit_file()?;
        let folder = self.state.app.store.location().data_dir.clone();
        let mut content = Spool::new_in(&folder).map_err(not_stored)?;
        let mut batch = Vec::new();
        while let Some(chunk) = next(&mut part).await? {
            self.bytes += chunk.len();
            if self.bytes > MAX_BYTES {
                return Err(Refusal::UploadTooLarge);
            }
            batch.extend_from_slice(&chunk);
            if batch.len() >= BATCH_BYTES {
                content = append(content, std::mem::take(&mut batch), &folder).await?;
            }
        }
        let content = append(content, batch, &folder).await?;
        self.uploads.files.push(Upload { name: text::fit(&text::one_line(name), MAX_NAME_CHARS), content });
        Ok(())
    }

    fn admit_file(&mut self) -> Result<(), Refusal> {
        // The gate tells the sender. Here it only keeps another site's file off the disk.
        if !bool::from(self.fields.raw("csrf").as_bytes().ct_eq(self.csrf.as_bytes())) {
            return Err(Refusal::UploadIncomplete);
        }
        if self.stated_bytes > MAX_BYTES {
            return Err(Refusal::UploadTooLarge);
        }
        if self.uploads.files.len() == MAX_FILES {
            return Err(Refusal::UploadTooMany { count: MAX_FILES });
        }
        if self.uploads.place.is_none() {
            self.uploads.place = Some(self.state.uploads.try_acquire().ok_or(Refusal::UploadBusy)?);
        }
        Ok(())
    }
}

async fn next<T, E>(stream: &mut (impl Stream<Item = Result<T, E>> + Unpin)) -> Result<Option<T>, Refusal> {
    let item = timeout(MAX_SILENCE, stream.next()).await.map_err(|_| Refusal::UploadIncomplete)?;
    item.transpose().map_err(|_| Refusal::UploadIncomplete)
}

/// Off the HTTP worker, which also answers Stripe.
async fn append(mut spool: Spool, batch: Vec<u8>, folder: &Path) -> Result<Spool, Refusal> {
    let folder = folder.to_owned();
    let write = move || {
        if free_bytes(&folder).map_err(io::Error::other)? < SPARE_DISK_BYTES {
            return Err(io::ErrorKind::StorageFull.into());
        }
        spool.write_all(&batch).map(|()| spool)
    };
    web::block(write).await.map_err(io::Error::other).flatten().map_err(not_stored)
}

fn not_stored(error: io::Error) -> Refusal {
    tracing::warn!(%error, "an upload could not be written to the data folder");
    Refusal::UploadNotStored
}

impl Uploads {
    pub fn files(&self) -> Result<&[Upload], Refusal> {
        match &self.refusal {
            Some(refusal) => Err(refusal.clone()),
            None if self.files.is_empty() => Err(Refusal::UploadMissing),
            None => Ok(&self.files),
        }
    }
}

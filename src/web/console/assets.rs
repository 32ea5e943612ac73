//! The files of `static/`, built into the executable.

use actix_web::HttpResponse;
use actix_web::http::header;
use actix_web::web::Path;

#[derive(rust_embed::Embed)]
#[folder = "static"]
pub(super) struct Assets;

/// Pages name an asset with its hash, so it can be cached for good.
pub(super) async fn asset(name: Path<String>) -> HttpResponse {
    let Some(file) = Assets::get(&name) else { return HttpResponse::NotFound().finish() };
    let mut response = HttpResponse::Ok();
    response
        .content_type(file.metadata.mimetype())
        .insert_header((header::CACHE_CONTROL, "max-age=31536000, immutable"));
    response.body(file.data.into_owned())
}

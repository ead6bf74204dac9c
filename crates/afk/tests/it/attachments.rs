//! Images, PDFs and text files in a message.

use std::io::Cursor;

use afk_testkit::DUMMY_KEY;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::*;

pub(crate) fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    image::GrayImage::new(width, height)
        .write_to(&mut Cursor::new(&mut bytes), image::ImageFormat::Png)
        .unwrap();
    bytes
}

/// One page with one line on it.
pub(crate) fn pdf(text: &str) -> Vec<u8> {
    let content = format!("BT /F1 12 Tf 20 100 Td ({text}) Tj ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 200] /Contents 4 0 R \
         /Resources << /Font << /F1 5 0 R >> >> >>",
        &format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ];
    let (mut file, mut table) = ("%PDF-1.4\n".to_owned(), "xref\n0 6\n0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{file}{table}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len())
        .into_bytes()
}

fn refusal() -> Step {
    Step::fail(400, None, "unknown content part")
}

fn last_content(world: &World) -> Value {
    world.model.last_request().json()["messages"].as_array().unwrap().last().unwrap()["content"].clone()
}

#[test]
fn an_image_and_a_pdf_go_natively_in_both_formats_also_with_no_caption() {
    let world = world();
    world.write("shot.png", png(8, 8));
    world.write("spec.pdf", pdf("The limit is nine"));
    let (image, document) =
        (BASE64_STANDARD.encode(png(8, 8)), BASE64_STANDARD.encode(pdf("The limit is nine")));
    world.model.script([Step::say("One."), Step::say("Two.")]);

    world.afk(&["chat", "--attach", "shot.png", "--attach", "spec.pdf"]).exits(0);
    let data = format!("data:application/pdf;base64,{document}");
    let expected = json!([
        {"type": "image_url", "image_url": {"url": format!("data:image/png;base64,{image}")}},
        {"type": "file", "file": {"filename": "spec.pdf", "file_data": data}},
    ]);
    assert_eq!(last_content(&world), expected);

    std::fs::remove_file(world.path("shot.png")).unwrap();
    world.afk(&["chat", "--continue", "Again", "--model", "anthropic/scripted"]).exits(0);
    let first = &world.model.last_request().json()["messages"][0]["content"];
    assert_eq!(
        first[0],
        json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": image}})
    );
    assert_eq!((&first[1]["type"], &first[1]["source"]["data"]), (&json!("document"), &json!(document)));
}

#[test]
fn a_pdf_goes_as_its_text_where_the_endpoint_refuses_it() {
    let world = world();
    world.write("spec.pdf", pdf("The limit is nine"));
    world.model.script([refusal(), Step::say("Nine."), Step::say("Still nine.")]);
    world
        .afk(&["chat", "What is the limit?", "--attach", "spec.pdf"])
        .exits(0)
        .says("PDFs now go as their text");
    assert_has(
        last_content(&world).as_str().unwrap(),
        "The limit is nine\n</attachment>\n\nWhat is the limit?",
    );

    world.afk(&["chat", "--continue", "Sure?"]).exits(0);
    assert!(!world.model.last_request().contains("file_data"));
}

#[test]
fn an_oversized_image_is_downscaled_and_if_still_refused_becomes_a_note() {
    let world = world();
    world.write("wide.png", png(9_000, 90));
    world.model.script([refusal(), Step::say("I cannot see it.")]);
    world.afk(&["chat", "Look", "--attach", "wide.png"]).exits(0).says("without the images");

    let first = world.model.requests()[0].json();
    let url = first["messages"][1]["content"][0]["image_url"]["url"].as_str().unwrap();
    let sent =
        image::load_from_memory(&BASE64_STANDARD.decode(url.split_once(',').unwrap().1).unwrap()).unwrap();
    assert_eq!((sent.width(), sent.height()), (2_000, 20));
    assert_has(last_content(&world).as_str().unwrap(), "wide.png cannot be shown");
}

#[test]
fn a_refusal_with_another_cause_does_not_cost_the_attachment() {
    let world = world();
    world.write("shot.png", png(8, 8));
    world.model.script([refusal(), refusal(), Step::say("I see.")]);
    world.afk(&["chat", "Look", "--attach", "shot.png"]).exits(1);
    world.afk(&["chat", "--continue"]).exits(0);
    assert!(world.model.last_request().contains("image_url"));
}

#[test]
fn the_agent_can_read_an_image_itself() {
    let world = world();
    world.write("shot.png", png(8, 8));
    assert_eq!(result(&world, Step::read("shot.png")), "shot.png follows.");
    assert_eq!(last_content(&world)[0]["type"], "image_url");
}

#[test]
fn a_file_that_cannot_be_attached_is_named_and_nothing_is_sent() {
    let world = world();
    world.write("cut.png", &png(64, 64)[..50]);
    world.write("data.bin", [0, 1, 2]);
    for (path, reason) in [
        ("cut.png", "cut.png cannot"),
        ("data.bin", "not text"),
        ("gone.png", "No such file"),
        (".", "not a file"),
    ] {
        world.afk(&["chat", "Look", "--attach", path]).exits(2).says(reason);
    }
    assert!(world.model.requests().is_empty());
}

#[test]
fn a_known_secret_in_a_pdf_or_a_text_file_is_masked() {
    let world = world();
    world.write("leak.pdf", pdf(&format!("key {DUMMY_KEY}")));
    world.write("leak.txt", format!("\u{feff}also {DUMMY_KEY}"));
    world.model.script([Step::say("Noted.")]);
    world.afk(&["chat", "--attach", "leak.pdf", "--attach", "leak.txt"]).exits(0);
    let sent = last_content(&world);
    assert_has(sent.as_str().unwrap(), "\nalso ");
    assert_lacks(sent.as_str().unwrap(), DUMMY_KEY);
}

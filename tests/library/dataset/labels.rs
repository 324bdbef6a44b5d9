//! Label files as people save them.

use std::fs;

use proptest::prelude::*;
use scenetext::Level;
use scenetext::dataset::{Dataset, Format, Label, Reader, Sample};
use scenetext::eval::{Predictions, Protocol};
use scenetext::image::GrayImage;

use super::label_files::{IMAGE, folder};
use crate::common;
use crate::common::seeded;

fn error(files: &[(&str, &str)]) -> String {
    Dataset::open(folder(files)).unwrap_err().to_string()
}

/// Each label as its corners and then its text, or `###`.
fn described(sample: &Sample) -> Vec<String> {
    let describe = |label: &Label| {
        let corners = label
            .polygon()
            .iter()
            .map(|p| format!("{},{} ", (p.x() * 100.0).round() / 100.0, (p.y() * 100.0).round() / 100.0));
        corners.collect::<String>() + if label.is_ignored() { "###" } else { label.text().unwrap_or("-") }
    };
    sample.labels_on(200, 100).unwrap().iter().map(describe).collect()
}

const BOX: &str = "10,20 110,20 110,50 10,50";
const QUAD: &str = "10,20 110,22 109,52 9,50";
const SIX: &str = "10,20 60,12 110,20 108,50 60,42 12,50";
const FOURTEEN: &str =
    "100,50 110,50 120,50 130,50 140,50 150,50 160,50 160,70 150,70 140,70 130,70 120,70 110,70 100,70";

/// A format, a file's name and text, and the corners and the texts of its labels.
type Case = (Format, &'static str, String, &'static str, &'static [&'static str]);

#[rustfmt::skip]
fn cases() -> Vec<Case> {
    use Format::*;
    let segs = FOURTEEN.replace(' ', ",");
    let offsets = "0,0,10,0,20,0,30,0,40,0,50,0,60,0,60,20,50,20,40,20,30,20,20,20,10,20,0,20";
    let square = "[[10,20],[110,20],[110,50],[10,50]]";
    vec![
        (Icdar2013, "gt_a.txt", "10 20 110 50 \"Open\"\n10 20 110 50 \"###\"".into(), BOX, &["Open", "###"]),
        (Icdar2013, "gt_a.txt", r#"10, 20, 110, 50, "a \"b\", \\""#.into(), BOX, &[r#"a "b", \"#]),
        (Icdar2013, "gt_a.txt", "10,20,110,50".into(), BOX, &["-"]),
        (Icdar2015, "gt_a.txt", "10,20,110,22,109,52,9,50,$1,200\n10, 20, 9,50,109,52,110,22, 154\n10,20,110,22,109,52,9,50,\"A\"\n10,20,110,22,109,52,9,50,1,000,000\n10,20,110,22,109,52,9,50,###".into(), QUAD, &["$1,200", "154", "A", "1,000,000", "###"]),
        (Icdar2015, "a.txt", "10,20,110,22,109,52,9,50".into(), QUAD, &["-"]),
        (Mlt, "gt_a.txt", "10,20,110,22,109,52,9,50,Latin,Yes, we\n10,20,110,22,109,52,9,50,Latin,###".into(), QUAD, &["Yes, we", "###"]),
        (MsraTd500, "a.gt", "0 1 10 20 100 30 0\n1 0 10 20 100 30 -0.0".into(), BOX, &["###", "-"]),
        (TotalText, "poly_gt_a.txt", "x: [[ 10  60 110\n 108  60  12]], y: [[20 12 20 50 42 50]], ornt: [u'c'], transcriptions: [u'CAF\\xc9']\nx: [[10 60 110 108 60 12]], y: [[20 12 20 50 42 50]], ornt: [u'#'], transcriptions: []\nx: [[10 60 110 108 60 12]], y: [[20 12 20 50 42 50]], ornt: [u'h'], transcriptions: [u',']".into(), SIX, &["CAFÉ", "###", ","]),
        (TotalText, "a.jpg.txt", "10,20,60,12,110,20,108,50,60,42,12,50,Tea, cake\n10,20,60,12,110,20,108,50,60,42,12,50,154".into(), SIX, &["Tea, cake", "154"]),
        (TotalText, "a.txt", "10,20,60,12,110,20,108,50,60,42,12,50".into(), SIX, &["-"]),
        (Ctw1500, "a.txt", format!("100,50,160,70,{offsets}"), FOURTEEN, &["-"]),
        (Ctw1500, "a.txt", format!("{segs},####Tea, cake\n{segs},#######"), FOURTEEN, &["Tea, cake", "###"]),
        (Ctw1500, "a.xml", format!(r#"<Annotations><image file="a.jpg"><box top="50"><label>T&amp;A</label><segs>{segs}</segs><pts x="110" y="60"/></box></image></Annotations>"#), FOURTEEN, &["T&A"]),
        (Paddle, "Label.txt", format!("shop\\a.jpg\t[{{\"transcription\": \"Open\", \"points\": {square}, \"difficult\": true, \"key_cls\": \"x\"}}, {{\"transcription\": \"*\", \"points\": {square}}}]"), BOX, &["Open", "###"]),
        (Coco, "coco.json", r#"{"images":[{"id":1,"file_name":"a.jpg","width":200,"height":100}],"annotations":[
            {"image_id":1,"iscrowd":0,"area":3000,"bbox":[0,0,9,9],"segmentation":[[10,20,110,20,110,50,10,50]],"text":"Open"},
            {"image_id":1,"iscrowd":1,"bbox":[10,20,100,30],"segmentation":{"counts":"x"}},
            {"image_id":1,"ignore":true,"bbox":[10,20,100,30]},{"image_id":1,"bbox":[10,20,0.5,30]},{"image_id":1,"bbox":[300,20,10,30]}]}"#.into(), BOX, &["Open", "###"]),
        (Mmocr, "textdet.json", r#"{"metainfo":{},"data_list":[{"img_path":"a.jpg","height":100,"width":200,"instances":[
            {"polygon":[10,20,110,20,110,50,10.0,50],"ignore":false},{"bbox":[10,20,110,50],"ignore":1}]}]}"#.into(), BOX, &["-", "###"]),
        (Doctr, "labels.json", r#"{"a.jpg":{"img_dimensions":[100,200],"polygons":[[[10,20],[110,20],[10,50],[110,50]]]}}"#.into(), BOX, &["-"]),
        (Doctr, "labels.json", format!(r#"{{"a.jpg":{{"polygons":{{"date":[{square}],"sum":[{square}]}}}}}}"#), BOX, &["-", "-"]),
        (LabelMe, "a.json", r#"{"shapes":[{"label":"Open","shape_type":"rectangle","points":[[110.0,50.0],[10.0,20.0]]},
            {"label":"x","shape_type":"line","points":[[1,2],[3,4]]}],"imagePath":"..\\pictures\\a.jpg","imageData":null,"imageHeight":100,"imageWidth":200}"#.into(), BOX, &["Open"]),
        (Yolo, "a.txt", "0 0.3 0.35 0.5 0.3\n2 0.05 0.2 0.55 0.2 0.55 0.5 0.05 0.5".into(), BOX, &["-", "-"]),
        (Yolo, "a.txt", "0 0.05 0.2 0.55 0.2 0.55 0.5 0.05 0.5 0.91\n0 0.3 0.35 0.5 0.3 0.8".into(), BOX, &["-", "-"]),
        (Icdar2013, "a.txt", "10\t20\t110\t50\tOpen\n10,20,110,50 \"1,2\"\n10,20,110,50,###,".into(), BOX, &["Open", "1,2", "###"]),
        (Icdar2015, "gt_a.txt", "10\t20\t110\t22\t109\t52\t9\t50\t12 34 56 78 High St\n10\t20\t110\t22\t109\t52\t9\t50\t###\t".into(), QUAD, &["12 34 56 78 High St", "###"]),
        (Icdar2015, "a.txt", "10 20  110 22 109 52 9 50 Yes, we\n10 20 110 22 109 52 9 50 1 High St\n10 20 110 22 109 52 9 50".into(), QUAD, &["Yes, we", "1 High St", "-"]),
        (Icdar2015, "a.txt", "10,20,110,22,109,52,9,50,###,\n10,20,110,22,109,52,9,50,\"###\",\n10;20;110;22;109;52;9;50;Yes,\n10,20,110,22,109,52,9,50\tOpen".into(), QUAD, &["###", "###", "Yes,", "Open"]),
        (Mlt, "a.txt", "10,20,110,22,109,52,9,50,Latin,###,".into(), QUAD, &["###"]),
        (TotalText, "a.txt", "10 20 60 12 110 20 108 50 60 42 12 50 Tea\n10,20,60,12,110,20,108,50,60,42,12,50,###,".into(), SIX, &["Tea", "###"]),
        (Rctw, "a.txt", "10,20,110,22,109,52,9,50,0,\"茶, 1\"\n10,20,110,22,109,52,9,50,1.0,\"###\"\n,,,,,,,,,\n10,20,110,22,109,52,9,50,1,\"店#\"".into(), QUAD, &["茶, 1", "###", "###"]),
        (Dota, "a.txt", "imagesource:camera\ngsd:null\n10.0 20.0 110.0 22.0 109.0 52.0 9.0 50.0 text".into(), QUAD, &["-"]),
        (Dota, "a.txt", "10 20 110 22 109 52 9 50 text 0\n10 20 110 22 109 52 9 50 sign 1".into(), QUAD, &["-", "###"]),
        (Coco, "coco.json", r#"{"images":[{"id":1,"file_name":"a.jpg"}],"annotations":[
            {"image_id":1,"segmentation":[[10,20,110,20,110,50,10,50],[10,20,110,20,110,50,10,50]]}]}"#.into(), BOX, &["-", "###"]),
        (LabelMe, "a.json", r#"{"shapes":[
            {"label":"text","description":"Open","difficult":false,"shape_type":"quadrilateral","points":[[10,20],[110,22],[109,52],[9,50]]},
            {"label":"text","description":null,"difficult":true,"shape_type":"rotation","direction":0.02,"points":[[10,20],[110,22],[109,52],[9,50]]},
            {"label":"Tea","description":"a note","points":[[10,20],[110,22],[109,52],[9,50]]}],"imagePath":"a.jpg"}"#.into(), QUAD, &["Open", "###", "Tea"]),
        (LabelMe, "a.json", r#"{"shapes":[{"label":"Open","shape_type":"mask","mask":"","points":[[10,20],[109,49]]}],"imagePath":"renamed.jpg"}"#.into(), BOX, &["Open"]),
        (HierText, "validation.jsonl", format!(r#"{{"info":{{}},"annotations":[{{"image_id":"a","image_width":200,"image_height":100,"paragraphs":[
            {{"vertices":[[0,0],[9,0],[9,9]],"legible":true,"lines":[{{"vertices":[[0,0],[9,0],[9,9]],"text":"Open","legible":false,"words":[
            {{"vertices":{square},"text":"Open","legible":true}},{{"vertices":{square},"text":"","legible":false}}]}}]}},
            {{"vertices":{square},"legible":false,"lines":[]}}]}}]}}"#), BOX, &["Open", "###", "###"]),
        (TextOcr, "val.json", r#"{"imgs":{"a":{"id":"a","width":200,"height":100,"file_name":"train/a.jpg"}},"anns":{
            "a_1":{"image_id":"a","bbox":[9,20,101,32],"points":[10,20,110,22,109,52,9,50],"utf8_string":"Open"},
            "a_2":{"image_id":"a","bbox":[9,20,101,32],"points":[10,20,110,22,109,52,9,50],"utf8_string":"."}}}"#.into(), QUAD, &["Open", "###"]),
        (CocoText, "cocotext.v2.json", r#"{"cats":{},"anns":{
            "1":{"image_id":7,"mask":[10,20,10,50,110,50,110,20],"bbox":[0,0,9,9],"utf8_string":".","legibility":"legible"},
            "2":{"image_id":7,"bbox":[10,20,100,30],"legibility":"illegible"}},"imgs":{"7":{"id":7,"file_name":"a.jpg"}}}"#.into(), BOX, &[".", "###"]),
        (Page, "a.xml", r#"<?xml version="1.0"?><!-- <alto> --><pc:PcGts xmlns:pc="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
            <pc:Page imageFilename="a.jpg" imageWidth="200" imageHeight="100"><pc:TableRegion><pc:TextRegion><pc:Coords points="0,0 9,0 9,9"/>
            <pc:TextLine><pc:Coords points="10,20 60,12 110,20 108,50 60,42 12,50"/><pc:Baseline points="0,0 9,0"/>
            <pc:TextEquiv index="2"><pc:Unicode>Sea</pc:Unicode></pc:TextEquiv><pc:TextEquiv index="1"><pc:Unicode>Tea, cake</pc:Unicode></pc:TextEquiv></pc:TextLine>
            </pc:TextRegion></pc:TableRegion><pc:TextRegion><pc:Coords points="10,20 60,12 110,20 108,50 60,42 12,50"/></pc:TextRegion>
            <pc:ImageRegion><pc:Coords points="0,0 9,0 9,9"/></pc:ImageRegion></pc:Page></pc:PcGts>"#.into(), SIX, &["Tea, cake", "###"]),
        (Page, "a.xml", r#"<PcGts><Page imageFilename="file:///scans/%61.jpg"><TextRegion><TextLine><Word><Coords>
            <Point x="10" y="20"/><Point x="110" y="20"/><Point x="110" y="50"/><Point x="10" y="50"/></Coords></Word></TextLine></TextRegion></Page></PcGts>"#.into(), BOX, &["-"]),
        (Alto, "a.xml", r#"<alto xmlns="http://www.loc.gov/standards/alto/ns-v2#"><Description><MeasurementUnit>mm10</MeasurementUnit></Description>
            <Layout><Page WIDTH="2000" HEIGHT="1000"><PrintSpace><TextBlock><TextLine HPOS="0" VPOS="0" WIDTH="1500" HEIGHT="600">
            <String HPOS="100" VPOS="200" WIDTH="1000" HEIGHT="300" CONTENT="Open"/><SP/></TextLine></TextBlock></PrintSpace></Page></Layout></alto>"#.into(), BOX, &["Open"]),
        (Alto, "a.xml", r#"<alto><Description><MeasurementUnit>pixel</MeasurementUnit><sourceImageInformation><fileName>a.jpg</fileName></sourceImageInformation></Description>
            <Layout><Page WIDTH="200" HEIGHT="100"><TextBlock><TextLine><Shape><Polygon POINTS="10 20 60 12 110 20 108 50 60 42 12 50"/></Shape>
            <String HPOS="10" VPOS="12" WIDTH="100" HEIGHT="38" CONTENT="Tea, cake"/></TextLine></TextBlock></Page></Layout></alto>"#.into(), SIX, &["Tea, cake"]),
        (Voc, "a.xml", "<annotation><filename>a.jpg</filename><size><width>200</width><height>100</height></size>
            <object><name>sign</name><difficult>0</difficult><bndbox><xmin>11</xmin><ymin>21</ymin><xmax>110</xmax><ymax>50</ymax></bndbox></object>
            <object><difficult>1</difficult><robndbox><cx>60</cx><cy>35</cy><w>100</w><h>30</h><angle>0</angle></robndbox></object>
            <object><polygon><x1>10</x1><y1>20</y1><x2>110</x2><y2>20</y2><x3>110</x3><y3>50</y3><x4>10</x4><y4>50</y4></polygon></object></annotation>".into(), BOX, &["-", "###", "-"]),
        (Cvat, "annotations.xml", r#"<annotations><version>1.1</version><image id="0" name="a.jpg" width="200" height="100"><tag label="shop"/>
            <box label="word" xtl="10.00" ytl="20" xbr="110" ybr="50"><attribute name="text">Open</attribute></box>
            <polygon label="word" points="10,20;110,20;110,50;10,50"><attribute name="difficult">true</attribute></polygon>
            <mask label="word" rle="0, 3000" left="10" top="20" width="100" height="30"/><polyline points="1,2;3,4"/></image></annotations>"#.into(), BOX, &["Open", "###", "-"]),
        (LabelStudio, "project.json", r#"[{"data":{"ocr":"/data/upload/1/0a1b2c3d-a.jpg"},"predictions":[4],"annotations":[{"result":[
            {"id":"x","type":"rectangle","original_width":200,"original_height":100,"value":{"x":5,"y":20,"width":50,"height":30,"rotation":0}},
            {"id":"x","type":"textarea","original_width":200,"original_height":100,"value":{"x":5,"y":20,"width":50,"height":30,"text":["Open"]}},
            {"id":"y","type":"polygonlabels","original_width":200,"original_height":100,"value":{"points":[[5,20],[55,20],[55,50],[5,50]]}},
            {"id":"z","type":"choices","value":{"choices":["shop"]}}]},{"was_cancelled":true,"result":[]}]},
            {"data":{"ocr":"/data/local-files/?d=not%20done.jpg"},"annotations":[]}]"#.into(), BOX, &["Open", "-"]),
    ]
}

#[test]
fn each_format_is_recognised_and_read_however_it_is_saved() {
    let savings: [fn(&str) -> String; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")),
        |text| format!("\n {} \n\n", text.replace('\n', " \n\n")),
    ];
    for (format, name, text, corners, texts) in cases() {
        for (save, (name, image)) in savings.iter().zip([
            (name.into(), "a.jpg"),
            (name.replace(".txt", ".TXT").replace(".json", ".JSON"), "a.JPG"),
            (name.into(), "images/a.jpg"),
        ]) {
            let folder =
                folder(&[(&name, &save(&text)), (image, IMAGE), ("README.txt", "10 20 30 40 boxes")]);
            for path in [folder.path(), &folder.path().join(&name)] {
                let dataset = Dataset::open(path).unwrap();
                let [sample] = dataset.samples() else { panic!("{text}") };
                let expected: Vec<_> = texts.iter().map(|text| format!("{corners} {text}")).collect();
                assert_eq!((dataset.format(), described(sample)), (format, expected), "{text}");
                assert_eq!(sample.image().unwrap().width(), 200);
            }
        }
    }
}

#[test]
fn an_msra_box_turns_about_its_centre() {
    let samples = Format::MsraTd500.parse("0 1 100 50 200 40 0.1", "a.gt").unwrap();
    let corner = samples[0].labels().unwrap()[0].polygon()[0];
    assert!((corner.x() - 102.50).abs() < 0.01 && (corner.y() - 40.12).abs() < 0.01, "{corner:?}");
}

#[test]
fn turned_boxes_and_curves_follow_their_formats() {
    let first = |format: Format, text: &str| described(&format.parse(text, "a").unwrap()[0]).remove(0);
    // CVAT turns a box about its centre, and Label Studio about its first corner.
    let cvat = r#"<annotations><image name="a.jpg"><box xtl="40" ytl="40" xbr="100" ybr="60" rotation="90"/></image></annotations>"#;
    let studio = r#"{"data":{"image":"a.jpg"},"annotations":[{"result":[{"original_width":200,"original_height":100,
        "value":{"x":40,"y":20,"width":30,"height":20,"rotation":90}}]}]}"#;
    assert_eq!(
        [first(Format::Cvat, cvat), first(Format::LabelStudio, studio)],
        ["80,20 80,80 60,80 60,20 -"; 2]
    );

    let arch = r#"{"images":[{"id":1,"file_name":"a.jpg"}],"annotations":[{"image_id":1,"bbox":[0,0,200,100],
        "bezier_pts":[0,49,70,0,140,0,210,49,210,69,140,20,70,20,0,69]}]}"#;
    assert_eq!(
        first(Format::Coco, arch),
        "0,49 30,31 60,19 90,13 120,13 150,19 180,31 210,49 210,69 180,51 150,39 120,33 90,33 60,39 30,51 0,69 -"
    );
}

#[test]
fn a_format_with_words_and_lines_is_scored_at_either_level() {
    let page = r#"<PcGts><Page imageFilename="a.png"><TextRegion><TextLine><Coords points="10,20 110,20 110,50 10,50"/>
        <Word><Coords points="10,20 40,20 40,50 10,50"/></Word><Word><Coords points="80,20 110,20 110,50 80,50"/></Word></TextLine>
        <TextLine><Coords points="10,60 110,60 110,90 10,90"/></TextLine></TextRegion></Page></PcGts>"#;
    let root = folder(&[("page/a.xml", page), ("a.png", IMAGE), ("found/res_a.txt", "10,20,110,50")]);
    let dataset = Dataset::open(root.path().join("page")).unwrap();
    let ignored = |level| {
        Vec::from_iter(
            described(&dataset.samples()[0].at_level(level)).iter().map(|label| label.ends_with('#')),
        )
    };
    assert_eq!((ignored(Level::Word), ignored(Level::Line)), (vec![false, false, true], vec![false, false]));
    let recall = |found: &str, level| {
        let predictions = Predictions::open(root.path().join(found), &dataset, level).unwrap();
        predictions.evaluate(&dataset, Protocol::Icdar2015).unwrap().scores().recall()
    };
    assert_eq!([recall("found", None), recall("found", Some(Level::Line))], [0.0, 0.5]);
    assert_eq!([recall("page", None), recall("page", Some(Level::Line))], [1.0, 1.0]);
}

#[test]
fn a_line_that_fits_no_format_is_an_error() {
    for line in [
        "10 20 110 50 0.9 3",
        "0 10 20 110 50",
        "0 10 20 110 22 109 52 9 50",
        "2,10,20,110,20,110,50,10,50",
        "100 20 30 10 Open",
        "10 20 110 22 109 52 9 Open",
        "10,5\t20,5\t110,5\t50,5",
        "0.05 0.2 0.55 0.2 0.55 0.5 0.05 0.5",
        "0.05 0.2 0.55 0.5",
        "text 10 20 110 50",
    ] {
        let message = error(&[("a.txt", &format!("\n{line}"))]);
        assert!(message.contains("a.txt: line 2: it fits no label format"), "{line}: {message}");
        let message = error(&[("x/a.txt", "0 0.3 0.35 0.5 0.3"), ("y/b.txt", line)]);
        assert!(message.contains("b.txt: line 1: not yolo"), "{line}: {message}");
    }
    for other in ["10 20 110 22 109 52 9 50 Open", "0 0.3 0.35 0.5 0.3"] {
        let message = error(&[("gt_a.txt", &format!("10 20 110 50\n10 20 110 50\n{other}"))]);
        assert!(message.contains("line 3: not icdar2013"), "{message}");
    }
}

#[test]
fn what_a_format_can_hold_and_is_not_read_is_named() {
    for (name, text, cause) in [
        (
            "a.xml",
            "<annotations>\n<track id='0'/></annotations>",
            "line 2: not cvat: it has the tracks of a video",
        ),
        (
            "a.xml",
            "<alto><Layout><Page/>\n\n<Page/></Layout></alto>",
            "line 3: not alto: it has more than one `Page`",
        ),
        (
            "a.xml",
            "<alto><MeasurementUnit>mm10</MeasurementUnit><Page/></alto>",
            "needs `WIDTH` and `HEIGHT`",
        ),
        (
            "a.xml",
            "<annotation><object><bndbox><xmin>1</xmin></bndbox></object></annotation>",
            "has no `ymin`",
        ),
        ("a.json", r#"[{"image":"a.jpg","label":[{"original_width":9,"original_height":9}]}]"#, "JSON-MIN"),
    ] {
        let message = error(&[(name, text)]);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_file_that_is_huge_or_is_not_text_is_refused_by_its_start() {
    let root = folder(&[]);
    let path = root.path().join("gt_a.txt");
    for (length, cause) in [(3_000_000_000, "over the limit of 2 GB"), (1_900_000_000, "it is not text")] {
        fs::File::create(&path).unwrap().set_len(length).unwrap();
        let message = Dataset::open(&path).unwrap_err().to_string();
        assert!(message.contains("gt_a.txt") && message.contains(cause), "{message}");
    }
    fs::write(&path, b"10 20 110 50 Tea\n10 20 110 50 Caf\xe9").unwrap();
    assert!(Dataset::open(&path).unwrap_err().to_string().contains("line 2: it is not UTF-8"));
    fs::write(&path, Vec::from_iter("\u{feff}10 20 110 50 Café".encode_utf16().flat_map(u16::to_le_bytes)))
        .unwrap();
    assert_eq!(described(&Dataset::open(&path).unwrap().samples()[0]), [format!("{BOX} Café")]);
}

#[test]
fn a_bad_line_is_named_with_its_file_and_cause() {
    let good = "10,20,110,22,109,52,9,50,Open";
    for (bad, cause) in [
        ("10,20,110,22,109,52,9,Open", "`Open` is not a number"),
        ("10,20,110,22", "has 4"),
        ("1,2,3,4,5,6,7,NaN,x", "`NaN`"),
    ] {
        let message = error(&[("gt_a.txt", &format!("{good}\n{good}")), ("gt_b.txt", &format!("\n\n{bad}"))]);
        assert!(message.contains("gt_b.txt: line 3: ") && message.contains(cause), "{message}");
    }
    let message = error(&[("Label.txt", "a.jpg\t[]\nb.jpg\t[{\"points\": [[1,2],[3,4]]}]")]);
    assert!(message.contains("Label.txt: line 2: ") && message.contains("3 points or more"), "{message}");
    let message = error(&[("a.json", r#"{"shapes":[],"imagePath":"a.jpg"}"#), ("b.json", "{\n\"vers")]);
    assert!(message.contains("b.json: line 2: "), "{message}");
}

#[test]
fn where_two_formats_fit_both_are_named_and_the_option_settles_it() {
    let files = [("a.txt", "10,20,110,22,109,52,9,50,1\n10,20,110,22,109,52,9,50,0")];
    let message = error(&files);
    assert!(
        ["icdar2015", "msra-td500", "--label-format"].iter().all(|part| message.contains(part)),
        "{message}"
    );
    let dataset = Reader::default().with_format(Format::MsraTd500).open(folder(&files)).unwrap();
    assert_eq!(described(&dataset.samples()[0]), [format!("{QUAD} ###"), format!("{QUAD} -")]);

    let files = [("Label.txt", "a.jpg\t[]"), ("b.json", r#"{"shapes":[],"imagePath":"b.jpg"}"#)];
    assert!(error(&files).contains("paddle (") && error(&files).contains("labelme ("));
    assert_eq!(
        Reader::default().with_format(Format::LabelMe).open(folder(&files)).unwrap().samples()[0].name(),
        "b.jpg"
    );
}

#[test]
fn images_are_found_beside_the_labels_and_never_guessed() {
    let line = "10,20,110,22,109,52,9,50,Open";
    let root = folder(&[
        ("gt/gt_a.txt", line),
        ("gt/gt_b.txt", ""),
        ("gt/gt_c.txt", line),
        ("test/a.png", IMAGE),
        ("test/b.png", IMAGE),
        ("train/b.png", IMAGE),
    ]);
    let dataset = Dataset::open(root.path().join("gt")).unwrap();
    let [a, b, c] = dataset.samples() else { panic!() };
    assert_eq!(a.path(), Some(&*root.path().join("test/a.png")));
    assert!(b.image().unwrap_err().to_string().contains("--images"));
    assert!(c.image().unwrap_err().to_string().contains("gt_c.txt: the image `c` is missing"));
    let told = Reader::default().with_images(root.path().join("test")).open(root.path().join("gt")).unwrap();
    assert_eq!(told.samples()[1].path(), Some(&*root.path().join("test/b.png")));

    let root = folder(&[("Label.txt", "test/a.png\t[]"), ("train/a.png", IMAGE), ("test/b.png", IMAGE)]);
    assert!(Dataset::open(&root).unwrap().samples()[0].image().is_err());
    let root = folder(&[("json/a.json", r#"{"shapes":[],"imagePath":"gone.png"}"#), ("train/a.png", IMAGE)]);
    assert!(Dataset::open(&root).unwrap().samples()[0].image().is_err());
}

#[test]
fn yolo_images_without_a_label_file_have_no_text() {
    let root = folder(&[
        ("labels/val/a.txt", "0 0.3 0.35 0.5 0.3"),
        ("labels/classes.txt", "text"),
        ("images/val/a.png", IMAGE),
        ("images/val/b.png", IMAGE),
    ]);
    let dataset = Dataset::open(&root).unwrap();
    assert_eq!(dataset.samples().iter().map(|sample| described(sample).len()).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn a_labelme_file_can_hold_its_image() {
    use base64::Engine;
    let png = fs::read(folder(&[("a.png", IMAGE)]).path().join("a.png")).unwrap();
    let data = base64::prelude::BASE64_STANDARD.encode(png);
    let text = format!(r#"{{"shapes":[],"imagePath":"gone.png","imageData":"{data}"}}"#);
    assert_eq!(Format::LabelMe.parse(&text, "a.json").unwrap()[0].image().unwrap().height(), 100);
}

#[test]
fn labels_for_another_size_are_noticed() {
    let misfit = |format: Format, text: &str| {
        format.parse(text, "a.txt").unwrap()[0].labels_on(200, 100).unwrap_err().to_string()
    };
    assert!(
        misfit(Format::Icdar2013, "400 300 500 340").ends_with("which is 200×100: 1 of 1 lie outside it")
    );
    assert!(misfit(Format::Icdar2013, "10 150 90 180").contains("EXIF"));
    assert!(
        misfit(Format::LabelMe, r#"{"shapes":[],"imagePath":"a","imageWidth":100,"imageHeight":200}"#)
            .contains("they are for 100×200")
    );
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn garbled_text_is_an_error_that_names_its_file_or_gives_sound_labels(
        case in 0..cases().len(),
        edits in prop::collection::vec((0..900_usize, 0..4_usize, "[-,.#\"'\\\\:xyu0-9e\t\n \\[\\]{}<é]{0,4}"), 1..5),
    ) {
        let mut text: Vec<char> = cases()[case].2.chars().collect();
        for (at, removed, inserted) in edits {
            let at = at % (text.len() + 1);
            text.splice(at..text.len().min(at + removed), inserted.chars());
        }
        let text = String::from_iter(text);
        prop_assert!(Format::guess(&text).len() <= 2);
        for format in Format::ALL {
            match format.parse(&text, "a.txt") {
                Err(error) => prop_assert!(error.to_string().starts_with("a.txt: ")),
                Ok(samples) => for label in samples.iter().filter_map(Sample::labels).flatten() {
                    prop_assert!(label.is_ignored() || label.polygon().len() >= 3);
                    prop_assert!(label.polygon().iter().all(|point| point.x().is_finite() && point.y().is_finite()));
                },
            }
        }
    }
}

#[test]
fn a_paddle_tab_may_have_become_spaces() {
    let dataset = Dataset::open(folder(&[(
        "Label.txt",
        "my a.jpg    [{\"points\": [[10,20],[110,20],[110,50],[10,50]]}]\nb.jpg []",
    )]))
    .unwrap();
    let read: Vec<_> = dataset.samples().iter().map(|sample| (sample.name(), described(sample))).collect();
    assert_eq!(read, [("my a.jpg", vec![format!("{BOX} -")]), ("b.jpg", vec![])]);
}

#[test]
fn labels_made_before_the_exif_rotation_turn_with_the_image() {
    use scenetext::image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
    let stored = GrayImage::from_fn(200, 100, |x, y| {
        [255 * u8::from((10..60).contains(&x) && (20..30).contains(&y))].into()
    });
    for orientation in 1..=8 {
        let folder = folder(&[("gt_a.txt", "10 20 60 30")]);
        let mut encoder = PngEncoder::new(fs::File::create(folder.path().join("a.png")).unwrap());
        encoder
            .set_exif_metadata(
                [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation][..], &[0; 7]].concat(),
            )
            .unwrap();
        encoder.write_image(&stored, 200, 100, ExtendedColorType::L8).unwrap();

        let dataset = Reader::default().with_before_exif(true).open(&folder).unwrap();
        let shown = dataset.samples()[0].image().unwrap().to_luma8();
        let label = common::box_of(dataset.samples()[0].labels().unwrap()[0].polygon());
        let inside = |x: u32, y: u32| label.contains([x as f32 + 0.5, y as f32 + 0.5].into());
        assert_eq!(shown.width(), if orientation < 5 { 200 } else { 100 });
        assert!(
            shown.enumerate_pixels().all(|(x, y, pixel)| inside(x, y) == (pixel[0] > 0)),
            "{orientation}"
        );
    }
}

#[test]
fn a_word_span_outside_its_line_is_an_error_that_gives_the_line() {
    let line = |spans| {
        format!("a.jpg\t[]\nb.jpg\t[{{\"points\": [[0, 0], [9, 0], [9, 9]], \"word_spans\": {spans}}}]")
    };
    assert!(Format::Paddle.parse(&line("[[0, 0.4], [0.5, 1]]"), "Label.txt").is_ok());
    let message = Format::Paddle.parse(&line("[[0, 40]]"), "Label.txt").unwrap_err().to_string();
    assert!(message.starts_with("Label.txt: line 2") && message.contains("word span"), "{message}");
}

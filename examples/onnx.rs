//! Writes the network of `pse` as `out/pse.onnx`. `tests/onnx_maps.py` shows how to run it.
//!
//! ```text
//! cargo run --release --example onnx [-- WEIGHTS]
//! ```

use scenetext::{Kind, Weights};

fn main() -> scenetext::Result<()> {
    let weights = std::env::args_os().nth(1).map(Weights::open).transpose()?;
    let model = Kind::Pse.to_onnx(weights.as_ref())?;
    std::fs::create_dir_all("out")?;
    std::fs::write("out/pse.onnx", &model)?;
    println!("saved out/pse.onnx, of {} bytes", model.len());
    Ok(())
}

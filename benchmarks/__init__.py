"""The scripts behind every figure in docs/benchmarks.md, docs/speed.md and docs/battery.md."""

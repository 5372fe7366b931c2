// RUN: export
other.executable @wrapped {
}

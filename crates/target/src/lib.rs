//! What a module needs from a device, and how its buffers are laid out.

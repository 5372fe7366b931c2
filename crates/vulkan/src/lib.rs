//! Runs compute shaders on a Vulkan device.

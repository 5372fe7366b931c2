//! The validity rules of SPIR-V and Vulkan.

"""The questions that Tiltpoint answers. Pure: those that need outside work ask and are told."""

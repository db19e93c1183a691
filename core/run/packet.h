#pragma once

#include "query/answer.h"
#include "run/setup.h"

namespace motelens {

/// A frame as it is on the air, from its frame control field to its check sum. Addresses are the low 16 bits of ids.
Bytes frameBytes(const event::FrameSent& frame, const Setup& setup);
Bytes frameBytes(const event::AckSent& ack);

/// The readings in a message, or the epochs of its partial aggregates. Empty for other kinds.
std::vector<Origin> originsIn(const Envelope& envelope, ByteView message, Epoch now, const Setup& setup);

/// A frame's header and its message, decoded.
std::vector<StateTable> decodeFrame(const event::FrameSent& frame, Time time, const Setup& setup);

} // namespace motelens

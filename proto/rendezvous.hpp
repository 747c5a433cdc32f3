// Where clients and their daemon find each other.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <filesystem>
#include <optional>

namespace lull {

// LULL_SOCKET, unless it is unset or empty.
std::optional<std::filesystem::path> named_socket();

// Only systemd starts daemons there.
inline constexpr const char* service_folder = "/run/lull";

// Where the system's `lulld@USER` unit listens, if it is this user's usual daemon and not a batch job that
// asks.
std::optional<std::filesystem::path> service_socket();

// The socket of this user's own daemon, or this batch job's, in a folder that nobody else may enter. Makes
// the folder.
std::filesystem::path default_socket();

// For a socket that `default_socket` gave: makes its folder again, and throws if it is no longer private.
void secure_folder_of(const std::filesystem::path& socket);

// Throws if the path is too long for a socket.
sockaddr_un socket_address(const std::filesystem::path& path);

ucred peer_of(int socket);

}  // namespace lull

package kernel

import "strconv"

// Errno is one of FreeBSD's error numbers, whatever the host.
type Errno int

// The error numbers that ngarp tells apart or is likely to show.
const (
	EPERM           Errno = 1
	ENOENT          Errno = 2
	ESRCH           Errno = 3
	EINTR           Errno = 4
	ENXIO           Errno = 6
	ENOMEM          Errno = 12
	EBUSY           Errno = 16
	EEXIST          Errno = 17
	EINVAL          Errno = 22
	EDESTADDRREQ    Errno = 39
	EPROTONOSUPPORT Errno = 43
	EOPNOTSUPP      Errno = 45
	EAFNOSUPPORT    Errno = 47
	EADDRINUSE      Errno = 48
	EADDRNOTAVAIL   Errno = 49
	ENETUNREACH     Errno = 51
	ENOBUFS         Errno = 55
	ENOTCONN        Errno = 57
	ETIMEDOUT       Errno = 60
	ENAMETOOLONG    Errno = 63
	EHOSTUNREACH    Errno = 65
	ENOMSG          Errno = 83
)

var errnoText = [...]string{
	EPERM: "operation not permitted", ENOENT: "not found", ESRCH: "not in the table", EINTR: "interrupted",
	ENXIO: "device not configured", ENOMEM: "cannot allocate memory", 13: "permission denied", EBUSY: "device busy",
	EEXIST: "it exists already", EINVAL: "invalid argument", 23: "too many open files in the system",
	24: "too many open files", 28: "no space left", EDESTADDRREQ: "a peer address is required",
	EPROTONOSUPPORT: "protocol not supported", EOPNOTSUPP: "operation not supported",
	EAFNOSUPPORT: "address family not supported", EADDRINUSE: "address already in use",
	EADDRNOTAVAIL: "address not available", 50: "network is down", ENETUNREACH: "network is unreachable",
	ENOBUFS: "no buffer space available", ENOTCONN: "not connected", ETIMEDOUT: "no reply in time", ENAMETOOLONG: "too long",
	EHOSTUNREACH: "no route to host", ENOMSG: "no message",
}

func (e Errno) Error() string {
	if e > 0 && int(e) < len(errnoText) && errnoText[e] != "" {
		return errnoText[e]
	}
	return "errno " + strconv.Itoa(int(e))
}

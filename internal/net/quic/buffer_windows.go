package quic

import (
	"net"
	"syscall"
)

func receiveBuffer(udp *net.UDPConn) (bytes int) {
	if raw, err := udp.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			bytes, _ = syscall.GetsockoptInt(syscall.Handle(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF)
		})
	}
	return bytes
}

package parse

// ABI is the word size of the kernel that wrote a routing dump. It decides the size
// of a route's header and the padding after each address, and a dump does not state
// it. The layout of if_data is not part of it, because each record states its own.
type ABI uint8

// These are the ABIs of the machines that FreeBSD runs on.
const (
	Auto  ABI = iota // Auto asks for the ABI to be detected from the bytes.
	LP64             // LP64 has words of 8 bytes, as on amd64 and arm64.
	ILP32            // ILP32 has words of 4 bytes, as on i386 and armv7.
)

// String returns "lp64", "ilp32" or "auto".
func (a ABI) String() string {
	switch a {
	case LP64:
		return "lp64"
	case ILP32:
		return "ilp32"
	default:
		return "auto"
	}
}

// word returns the size of a C long. Auto counts as LP64.
func (a ABI) word() int {
	if a == ILP32 {
		return sizeofInt
	}
	return sizeofInt64
}

func (a ABI) other() ABI {
	if a == ILP32 {
		return LP64
	}
	return ILP32
}

// Detect returns the ABI of a routing dump: that of the first message which
// only one ABI can read. It returns Auto if the dump does not tell, and then
// both read it alike.
func Detect(dump []byte) ABI {
	hint := Auto
	for offset := 0; ; {
		msg, problem := frame(dump[offset:])
		if problem != "" {
			return hint
		}
		offset += len(msg)

		if Type(msg[rtmType]) == TypeIfInfo && len(msg)%sizeofInt64 == 0 {
			// An interface has one address, which both ABIs find in the same place.
			continue
		}
		var wide, narrow layout
		fits64, fits32 := wide.read(msg, LP64) == "", narrow.read(msg, ILP32) == ""
		switch {
		case fits64 && !fits32:
			return LP64
		case fits32 && !fits64:
			return ILP32
		case fits32 && len(msg)%sizeofInt64 != 0 && narrow.kind != KindUnknown:
			// A length that is no multiple of 8 suggests a 32-bit kernel. It is no
			// proof, because a 64-bit message may leave out its last padding.
			hint = ILP32
		}
	}
}

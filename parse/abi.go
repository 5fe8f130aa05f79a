package parse

// ABI is the word size of the kernel that wrote a dump. The layout of if_data
// is not part of it, because each record states its own.
type ABI uint8

// The ABIs.
const (
	Auto  ABI = iota // detect it from the bytes
	LP64             // amd64, arm64
	ILP32            // i386, armv7
)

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

func (a ABI) word() int {
	if a == ILP32 {
		return 4
	}
	return 8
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

		if Type(msg[3]) == TypeIfInfo && len(msg)%8 == 0 {
			continue // it has one address, which both find in the same place
		}
		var wide, narrow layout
		fits64, fits32 := wide.read(msg, LP64) == "", narrow.read(msg, ILP32) == ""
		switch {
		case fits64 && !fits32:
			return LP64
		case fits32 && !fits64:
			return ILP32
		case fits32 && len(msg)%8 != 0 && narrow.kind != KindUnknown:
			// Only a hint: a 64-bit message may leave out its last padding.
			hint = ILP32
		}
	}
}

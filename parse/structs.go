package parse

// This file says where the fields of the kernel's C structs lie. Each constant
// bears the name of its field, so rtmFlags is the offset of rtm_flags in bytes.

// These are the sizes of the C types that the structs are made of.
const (
	sizeofChar  = 1
	sizeofShort = 2
	sizeofInt   = 4
	sizeofInt64 = 8
	ifNameSize  = 16 // This is IFNAMSIZ, the room for an interface's name and its NUL.
)

// Every routing message starts with the same three fields, whatever its type.
// The first is its length, rtm_msglen. See <net/route.h>.
const (
	rtmVersion   = 2
	rtmType      = 3
	sizeofPrefix = 4

	routingVersion = 5 // This is RTM_VERSION, the only value that rtm_version has.
)

// A struct rt_msghdr starts a route or a neighbor. From rtm_inits on, its fields
// are words, whose size depends on the ABI.
const (
	rtmIndex = 4
	rtmFlags = 8
	rtmAddrs = 12
	rtmInits = 32
)

// These are positions among the words of rt_msghdr. Word 0 is rtm_inits, and the
// others are the route's metrics, a struct rt_metrics.
const (
	rmxMTU    = 2
	rmxExpire = 4
	rmxPksent = 10 // An NDP entry keeps its count of probes here.
	rmxState  = 11 // An NDP entry keeps its state here, where a route has rmx_weight.
	rtmWords  = 15
)

// The RTAX_* slots are the roles that a socket address can have in a routing
// message. The header has a bit mask of the slots in use, and their addresses
// follow it in this order.
const (
	rtaxDst     = iota // This is the destination of a route, or the IP address of a neighbor.
	rtaxGateway        // This is the next hop of a route, or the link address of a neighbor.
	rtaxNetmask        // This is the mask of the destination, or of the interface's address.
	rtaxGenmask        // This is the mask of a cloning route, which is obsolete.
	rtaxIfp            // This is the interface's name and MAC.
	rtaxIfa            // This is the interface's address.
	rtaxAuthor         // This is the sender of a redirect.
	rtaxBrd            // This is the broadcast address, or the far end of a point-to-point link.
	rtaxMax
)

// The headers of an interface (if_msghdr), of an address (ifa_msghdr) and of a
// multicast group (ifma_msghdr) begin with the same fields. See <net/if.h>.
const (
	ifmAddrs = 4
	ifmFlags = 8
	ifmIndex = 12
	ifmData  = 16 // Only if_msghdr has this field, which is a struct if_data.

	sizeofIfaMsghdr  = 20
	sizeofIfmaMsghdr = 16
)

// The sysctl NET_RT_IFLISTL writes longer headers, if_msghdrl and ifa_msghdrl,
// which state their own size and where their if_data is.
const (
	ifmLen     = 16
	ifmDataOff = 18

	// ifm_data_off has one of these two values, depending on whether the kernel
	// pads the header to 8 bytes. In ifa_msghdrl it is always the larger.
	ifmlData         = 24
	ifmlDataUnpadded = 20
)

// A struct if_announcemsghdr is the whole message that an interface came or went.
const (
	ifanIndex              = 4
	ifanName               = 6
	ifanWhat               = 22
	sizeofIfAnnouncemsghdr = 24

	ifanDeparture = 1 // This is IFAN_DEPARTURE, a value of ifan_what.
)

// A struct if_data holds an interface's properties and counters. These fields are
// in the same place in every release; an [ifDataLayout] has the others.
const (
	ifiType      = 0
	ifiHdrlen    = 3
	ifiLinkState = 4
	ifiDatalen   = 6
	ifiMTU       = 8

	// Before FreeBSD 11, the two bytes of ifi_datalen were two fields.
	oldIfiBaudratePF = 6
	oldIfiDatalen    = 7
)

// These are positions among the counters of if_data.
const (
	ifiIpackets = iota
	ifiIerrors
	ifiOpackets
	ifiOerrors
	ifiCollisions
	ifiIbytes
	ifiObytes
	ifiImcasts
	ifiOmcasts
	ifiIqdrops
)

// A struct ifmibdata is what the sysctl net.link.generic.ifdata returns. It starts
// with the interface's name. See <net/if_mib.h>.
const (
	ifmdFlags        = 20
	ifmdData         = 56 // The if_data is here where it must be aligned to 8 bytes.
	ifmdDataUnpadded = 52
)

// Every socket address starts with its length and its family. See <sys/socket.h>.
const (
	saLen    = 0
	saFamily = 1
	saData   = 2
)

// These are FreeBSD's AF_* address families, which need not be the host's.
const (
	afUnspec = 0
	afInet   = 2
	afLink   = 18
	afInet6  = 28
)

// A struct sockaddr_in or sockaddr_in6 holds an IP address.
const (
	sinAddr       = 4
	sin6Addr      = 8
	sizeofInAddr  = 4
	sizeofIn6Addr = 16
)

// A struct sockaddr_dl is a link address. Its sdl_data holds sdl_nlen bytes of the
// interface's name, and then sdl_alen bytes of MAC. See <net/if_dl.h>.
const (
	sdlIndex = 2
	sdlType  = 4
	sdlNlen  = 5
	sdlAlen  = 6
	sdlData  = 8
)

// A struct nlmsghdr starts every netlink message. Its first field is the length,
// nlmsg_len. See <netlink/netlink.h>.
const (
	nlmsgType      = 4
	nlmsgSeq       = 8
	sizeofNlmsghdr = 16

	nlmsgAlignTo = 4 // Messages and attributes start at a multiple of this.
)

// One of four structs follows nlmsghdr. Their offsets here count from the start
// of the message. See the headers in <netlink/route>.
const (
	// A struct nlmsgerr starts with an error number, as does the end of a dump.
	nlmsgerrError = sizeofNlmsghdr + 0

	// A struct ndmsg describes a neighbor.
	ndmState    = sizeofNlmsghdr + 8
	ndmFlags    = sizeofNlmsghdr + 10
	sizeofNdmsg = 12

	// A struct ifinfomsg describes an interface.
	ifinfoType      = sizeofNlmsghdr + 2
	ifinfoFlags     = sizeofNlmsghdr + 8
	sizeofIfinfomsg = 16

	// A struct ifaddrmsg describes an address.
	ifaPrefixlen    = sizeofNlmsghdr + 1
	sizeofIfaddrmsg = 8

	// The last three have their interface's index in the same place, as
	// ndm_ifindex, ifi_index and ifa_index.
	netlinkIfindex = sizeofNlmsghdr + 4
)

// The rest of a netlink message is attributes. Each is a struct nlattr, which
// starts with the length nla_len, and then a value.
const (
	nlaType      = 2
	sizeofNlattr = 4

	nlaTypeMask = 0x3fff // The two bits above the mask are flags, not part of the type.
)

// These are the NDA_* attributes of a neighbor.
const (
	ndaDst     = 1
	ndaLladdr  = 2
	ndaProbes  = 4
	ndaFreeBSD = 18 // Its value is more attributes, the NDAF_* ones.

	ndafNextStateTS = 1 // This is the time at which the entry expires.
)

// These are the NTF_* flags of a neighbor.
const (
	ntfSelf   = 0x02 // The entry is for one of the router's own addresses.
	ntfProxy  = 0x08 // The router answers for the address.
	ntfSticky = 0x40 // The entry is permanent.
	ntfRouter = 0x80 // The neighbor says that it is a router.
)

// These are the IFLA_* attributes of an interface.
const (
	iflaAddress   = 1
	iflaIfname    = 3
	iflaMTU       = 4
	iflaOperstate = 16
	iflaIfalias   = 20 // This is the description.

	// These are the IF_OPER_* values of IFLA_OPERSTATE that tell the link's state.
	ifOperDown = 2
	ifOperUp   = 6
)

// These are the IFA_* attributes of an address.
const (
	ifaAddress   = 1
	ifaLocal     = 2
	ifaBroadcast = 4
)

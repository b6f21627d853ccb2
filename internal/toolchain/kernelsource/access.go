package kernelsource

// makePublic lets the code after the source name a kernel that is a private member, or is in a class that is one.
func makePublic(roots []*declaration) {
	done := map[*declaration]bool{}
	for _, d := range roots {
		for ; d.parent != nil && !done[d]; d = d.parent {
			done[d] = true
			access := d.access()
			first, canOpen := d.in.writtenAt(d.lo, d.span)
			last, canClose := d.in.writtenAt(d.hi-1, d.span)
			if access != "public" && canOpen && canClose {
				first[0].in.insert(insertion{at: first[0].start, text: "public: "})
				end := last[len(last)-1]
				end.in.insert(insertion{at: end.end, text: " " + access + ":"})
			}
		}
	}
}

// access returns public, protected or private for a member.
func (d *declaration) access() string {
	access := "public"
	class := d.parent
	for at := max(class.lo, class.template.hi); at < class.body.lo; at++ {
		if class.in.text(at) == "class" {
			access = "private"
		}
	}
	for _, member := range class.members {
		if member == d {
			break
		}
		if member.kind == fixture && member.in.text(member.lo+1) == ":" && !member.in.isSide {
			access = member.in.text(member.lo)
		}
	}
	return access
}

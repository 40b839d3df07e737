package doc

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"rota/api"
	"rota/internal/core"
	"rota/internal/suggest"
)

const (
	byteOrderMark = "\ufeff"
	longestLink   = 200
	deepest       = 64
)

// span is a range of bytes in a body.
type span struct{ start, end int }

func (s span) holds(at int) bool { return s.start <= at && at < s.end }

type section struct {
	api.Section
	span
}

type link struct {
	target string
	at     int
}

// outline is the headings and [[links]] of a body. What looks like either in code is neither.
type outline struct {
	sections []section
	links    []link
	offset   int // of the parsed text in the body
}

func parse(body string) *outline {
	// A lone CR ends a line too. Replacing it moves no offset.
	source := strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(strings.TrimPrefix(body, byteOrderMark))
	o := &outline{offset: len(body) - len(source)}
	root := o.parser().ParseStringSource(source)
	ids := parser.NewIDs(parser.WithIDGenerator(slugs{}))
	var open []int // the sections that the next heading may end
	for node := range root.Children() {
		h, isHeading := node.(*ast.Heading)
		if !isHeading || len(h.Source()) == 0 {
			continue
		}
		lines := h.Source()
		start := o.offset + strings.LastIndexByte(source[:lines[0].Start], '\n') + 1
		for len(open) > 0 && o.sections[open[len(open)-1]].Level >= h.Level {
			o.sections[open[len(open)-1]].end, open = start, open[:len(open)-1]
		}
		heading := core.Headline(source[lines[0].Start:lines[len(lines)-1].Stop])
		open = append(open, len(o.sections))
		o.sections = append(o.sections, section{
			api.Section{ID: string(ids.Generate([]byte(heading), h.Kind())), Heading: heading, Level: h.Level}, span{start, len(body)},
		})
	}
	for i, s := range o.sections {
		o.sections[i].Size = s.end - s.start
	}
	return o
}

// parser knows blocks, code spans and links. The rest of Markdown changes no
// outline, and link definitions take quadratic time.
func (o *outline) parser() parser.Parser {
	var blocks []util.PrioritizedValue[parser.BlockParser]
	for i, block := range []parser.BlockParser{
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), shallow{parser.NewListParser()}, parser.NewListItemParser(),
		parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), shallow{parser.NewBlockquoteParser()},
		parser.NewHTMLBlockParser(), parser.NewParagraphParser(),
	} {
		blocks = append(blocks, util.Prioritized(block, i))
	}
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 0), util.Prioritized[parser.InlineParser](o, 1)))
}

// shallow keeps a megabyte of ">" from nesting a million deep.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if len(pc.OpenedBlocks()) >= deepest {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// Trigger implements parser.InlineParser.
func (o *outline) Trigger() []byte { return []byte{'['} }

// Parse implements parser.InlineParser. It only takes note, and leaves the text to other parsers.
func (o *outline) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, at := block.PeekLine()
	if rest, opens := bytes.CutPrefix(line, []byte("[[")); opens {
		if target, _, closes := bytes.Cut(rest[:min(len(rest), longestLink+2)], []byte("]]")); closes {
			o.links = append(o.links, link{string(target), o.offset + at.Start})
		}
	}
	return nil
}

func (o *outline) linksIn(part span) (targets []string) {
	for _, l := range o.links {
		if part.holds(l.at) {
			targets = append(targets, l.target)
		}
	}
	return targets
}

// section finds a section by its id, or else by its heading.
func (o *outline) section(name string) (section, error) {
	heading := strings.TrimSpace(strings.TrimLeft(name, "# "))
	for _, matches := range []func(section) bool{
		func(s section) bool { return s.ID == name },
		func(s section) bool { return strings.EqualFold(s.Heading, heading) },
		func(s section) bool { return s.ID == slug(heading) },
	} {
		if i := slices.IndexFunc(o.sections, matches); i >= 0 {
			return o.sections[i], nil
		}
	}
	err := api.Errorf(api.NotFound, "there is no section %.70q", name).WithFix("See the sections with `doc.get` and detail headlines.").With("field", "section")
	var ids []string
	for _, s := range o.sections[:min(len(o.sections), core.CountCap)] {
		ids = append(ids, s.ID)
	}
	if nearest := suggest.Nearest(slug(heading), ids); nearest != "" {
		return section{}, err.With("nearest", nearest)
	}
	return section{}, err
}

// slugs makes ids as GitHub does, in any script.
type slugs struct{}

func (slugs) Generate(heading []byte, _ ast.NodeKind) []byte {
	return []byte(cmp.Or(slug(string(heading)), "section"))
}

func slug(heading string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

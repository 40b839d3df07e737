// Package markdown renders members' text for the pages. Markup stays text,
// images become links, and links lead only to the web or to mail.
package markdown

import (
	"bytes"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	extast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// Resolver gives the address of a [[target]], or "" if it names nothing.
type Resolver func(target string) string

var resolverKey = parser.NewContextKey()

// The parsers are CommonMark's without the two for HTML, which is thus read as
// text, where the default would drop it. Link definitions are text too, since
// one long address could be repeated without bound.
var newParser = sync.OnceValue(func() parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(inOrder(
			parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(), parser.NewCodeBlockParser(),
			parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewParagraphParser())...),
		parser.WithInlineParsers(inOrder[parser.InlineParser](
			parser.NewCodeSpanParser(), brackets{}, parser.NewLinkParser(), parser.NewAutoLinkParser(), parser.NewEmphasisParser())...),
		parser.WithExtensions(extension.NewLinkifyParser(), extension.NewTableParser(), extension.NewStrikethroughParser()),
	)
})

func inOrder[T any](parsers ...T) (ranked []util.PrioritizedValue[T]) {
	for i, p := range parsers {
		ranked = append(ranked, util.Prioritized(p, i))
	}
	return ranked
}

func newRenderer(options ...html.Option) func() html.Renderer {
	return sync.OnceValue(func() html.Renderer {
		return html.New(append(options, html.WithExtensions(
			extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.NewStrikethroughHTMLRenderer()))...)
	})
}

var documents, messages = newRenderer(), newRenderer(html.WithHardWraps())

// Document renders text whose lines may be wrapped.
func Document(source string, resolve Resolver) (template.HTML, error) {
	return render(documents(), []byte(source), resolve)
}

// Message renders text whose line breaks are meant.
func Message(source string, resolve Resolver) (template.HTML, error) {
	return render(messages(), []byte(source), resolve)
}

func render(r html.Renderer, source []byte, resolve Resolver) (template.HTML, error) {
	if tooIntricate(source) {
		return template.HTML("<pre>" + template.HTMLEscapeString(string(source)) + "</pre>"), nil
	}
	context := parser.NewContext()
	context.Set(resolverKey, resolve)
	root := newParser().Parse(source, parser.WithContext(context))
	disarm(root, source)
	var out strings.Builder
	err := r.Render(&out, source, root)
	return template.HTML(out.String()), err
}

// tooIntricate reports whether rendering would cost far more than the text's
// length: for deep nesting, a huge paragraph, or a table of mostly implied cells.
func tooIntricate(source []byte) bool {
	const deepest, longestParagraph = 64, 128 << 10
	var paragraph, columns, cells int
	for line := range bytes.Lines(source) {
		if len(bytes.TrimSpace(line)) == 0 {
			paragraph, columns = 0, 0
		}
		markers := line[:len(line)-len(bytes.TrimLeft(line, " \t>+-*.)0123456789"))]
		paragraph, columns = paragraph+len(line), max(columns, bytes.Count(line, []byte("|")))
		if cells += columns; cells > 2*len(source) || paragraph > longestParagraph || len(bytes.Fields(markers))+bytes.Count(markers, []byte(">")) > deepest {
			return true
		}
	}
	return false
}

func disarm(parent ast.Node, source []byte) {
	for _, n := range slices.Collect(parent.Children()) {
		disarm(n, source)
		switch node := n.(type) {
		case *ast.Image:
			relink(n, node.Destination.Value(source))
		case *ast.Link:
			relink(n, node.Destination.Value(source))
		case *ast.AutoLink:
			n.AppendChild(plain(node.Label.Value(source)))
			relink(n, node.Destination.Value(source))
		case *extast.Table:
			n.SetAttribute("tabindex", text.NewMultiLineValue("0", text.IdentityDecoder)) // it scrolls, by keyboard too
		}
	}
}

// relink puts a plain link in n's place, or only its words if it leads anywhere unsafe.
func relink(n ast.Node, address string) {
	if n.FirstChild() == nil {
		n.AppendChild(plain(address))
	}
	var replacement ast.Node = ast.NewEmphasis()
	if u, err := url.Parse(address); err == nil && slices.Contains([]string{"", "http", "https", "mailto"}, u.Scheme) {
		replacement = link(address)
		replacement.SetAttribute("rel", text.NewMultiLineValue("nofollow noreferrer", text.IdentityDecoder))
	}
	for n.FirstChild() != nil {
		replacement.AppendChild(n.FirstChild())
	}
	n.Parent().ReplaceChild(n, replacement)
}

func plain(words string) ast.Node {
	return ast.NewText(text.NewSingleLineValue(words, text.IdentityDecoder))
}

func link(address string) ast.Node {
	return ast.NewLink(text.NewSingleLineValue(address, text.IdentityDecoder))
}

// brackets reads [[links]] and the boxes of a checklist.
type brackets struct{}

func (brackets) Trigger() []byte { return []byte{'['} }

func (brackets) Parse(parent ast.Node, block text.Reader, context parser.Context) ast.Node {
	const longestTarget = 200
	line, _ := block.PeekLine()
	if _, inList := parent.Parent().(*ast.ListItem); inList && parent.FirstChild() == nil {
		if box, isBox := map[string]string{"[ ] ": "☐ ", "[x] ": "☑ "}[strings.ToLower(string(line[:min(len(line), 4)]))]; isBox {
			block.Advance(4)
			return plain(box)
		}
	}
	rest, opened := bytes.CutPrefix(line[:min(len(line), longestTarget)], []byte("[["))
	target, _, closed := bytes.Cut(rest, []byte("]]"))
	if !opened || !closed {
		return nil
	}
	address := context.Get(resolverKey).(Resolver)(string(target))
	if address == "" {
		return nil
	}
	block.Advance(len("[[]]") + len(target))
	n := link(address)
	n.AppendChild(plain(string(target)))
	return n
}

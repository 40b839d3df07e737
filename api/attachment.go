package api

// MaxAttachment is the size of the largest attachment, in bytes.
const MaxAttachment = 8 << 20

// Attachment is a file, addressed by its content.
type Attachment struct {
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
	Byline
	Content []byte `json:"content,omitzero"`
}

// Inputs and outputs of the operations on attachments.
type (
	AttachmentAddIn struct {
		Content []byte `json:"content" is:"required,text,bytes=8388608" doc:"the file, in base64"`
	}
	AttachmentIn struct {
		SHA256 string `json:"sha256" is:"required,max=71" doc:"the attachment's hash"`
	}
	AttachmentOut struct {
		Attachment Attachment `json:"attachment"`
	}
)

// Operations on attachments.
var (
	AttachmentAdd = declare[AttachmentAddIn, AttachmentOut](Spec{
		Name: "attachment.add", Summary: "Store a file, to cite as sha256:HEX.",
		Write: true, Role: Writer, Who: Posters, Large: true, Example: "--file test.log",
	})
	AttachmentGet = declare[AttachmentIn, AttachmentOut](Spec{
		Name: "attachment.get", Summary: "Read an attachment.", Role: Reader, Args: []string{"sha256"}, Example: "sha256:HEX",
	})
	AttachmentErase = declare[AttachmentIn, AttachmentOut](Spec{
		Name: "attachment.erase", Summary: "Erase an attachment for good, such as a result's uncommitted changes.",
		Write: true, Role: Admin, Args: []string{"sha256"}, Example: "sha256:HEX",
	})
)

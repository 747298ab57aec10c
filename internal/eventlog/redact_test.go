package eventlog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"
)

// In each text, «» is around what must be masked. The plans are as Spark 4.1.2 logged them, except for staticinvoke.
var markedTexts = []string{
	`OPTIONS ('fs.s3a.secret.key' «'a\'b'», fs.s3a.endpoint = "host")`,
	`OPTIONS (url 'jdbc:derby:x;user=me;password=«a&b»', PASSWORD «"it's"», api_key = «'a''b'», user 'me')`,
	`SET spark.hadoop.fs.azure.account.key.a.net=«YQ==»; SELECT 1`,
	"set `db.password` = «two words»",
	"FROM csv.`s3a://«id:a/b»@bucket/x?sig=«c%2F»&se=1`",
	"https://b.s3.example/x?X-Amz-Credential=«A»&X-Amz-Signature=«0f»&X-Amz-Security-Token=«t»&a=1",
	"postgresql://«me:p@ss»@db/x, redis://«:p»@db, https://«t0k»@git.example/a, jdbc:oracle:thin:«me/p»@db:1521/x",
	"jdbc:sqlserver://db;pwd=«{a;b}»;encrypt=true and AccountKey=«YQ==»;Suffix=x",
	"Arguments: (fs.s3a.secret.key,Some(«a (b)) c»))\n\n",
	"Arguments: `c`, [password=«a b, c»], false",
	"file:/o, false, Parquet, [fs.azure.account.key.a.dfs.core.windows.net=«YQ==», pwd=«b», path=o], Overwrite",
	"optionlist((password,«a b»), (user,me), (token,«c»)), None",
	"SET aes_key=«a»; job.py --db-pass «b» DB_PASS=«c» bypass=1 second pass = 'd'",
	"DECLARE aes_key STRING DEFAULT «'abcdefgh'»; SET VAR pwd = «'ijklmnop'»; Project [«abcdefgh»#1, «ijklmnop»#2]",
	`os.environ["DB_PASSWORD"] = «"a"»; "{\"token\":«\"b\"»}"; accessKeyId «'c'» --aws-access-key-id «d» df["token"].isNull()`,
	"Map(sfPassword -> «a b», user -> me)",
	`.option("password", «"a"»).select("token", "id"); {'client_secret': «'b'»}; connect(password=«"c"»)`,
	"job.py --password «a» --day 1 -Dtoken=«b» x\nAuthorization: «Bearer c»\nok",

	`SELECT aes_encrypt(concat(a, ','), «'k'»), try_aes_decrypt(b, «unhex('00')», 'ECB'), AES_DECRYPT (key => «'k'», input => b)`,
	`F.aes_encrypt(df["a"], «F.lit("k")»).alias("b")`,
	`aes_decrypt(aes_encrypt(a, «'k'»), «X'00'»)`,
	"static_invoke(ExpressionImplUtils.aesEncrypt(cast(s#1 as binary), «0x6B», GCM, DEFAULT, 0x, 0x)) AS e#2",
	"staticinvoke(class ExpressionImplUtils, BinaryType, aesDecrypt, cast(s#1 as binary), «0x6B», ECB, DEFAULT, BinaryType)",
	"Output [1]: [aes_encrypt(s, «a,b(c)d'e f)», GCM, DEFAULT, , )#1]\nInput [1]: [s#2]",
	"aes_encrypt(it's, «k», GCM, DEFAULT, , )#1, try(try_aes_decrypt)(s#1, «0x6B», CBC, DEFAULT, 0x)",
	"Project [aes_encrypt(s, «cut sho...»",
	`SELECT '«0123456789abcdef»' AS k, aes_encrypt(s, «'0123456789abcdef'»)`,
	"Project [aes_encrypt(s#1, «cast(k#2 as binary)», GCM, DEFAULT, 0x, 0x) AS e#4]\nProject [s#1, j#3 AS k#2]\n" +
		"Project [an ordinary constant AS j#31, «0123456789abcdef» AS j#3]",
	"Output [1]: [«0x30313233343536373839616263646566» AS k#2]\nOutput [1]: [aesEncrypt(s#1, «k#2», GCM, DEFAULT)]",

	"SELECT token FROM csv.`abfss://c@a.net/x` WHERE secret = 'a' AND a.token=b.token AND (c.token = d.token)",
	"Filter (token#1 = 5), ReadSchema: struct<token:string,password:string>, keys=[l_orderkey#1L]\npassword: string, id: int",
	"hdfs://nn:8020/a@b spark://Scheduler@host:7077 tokenizer=bert num_tokens=5 fs.s3a.token.enabled=true",
	"unexpected token: x in `aes_encrypt`/`aes_decrypt`, or aes_encrypt, maybe",
}

var marked = regexp.MustCompile(`«[^»]*»`)

func TestRedactText(t *testing.T) {
	for _, c := range markedTexts {
		text := strings.NewReplacer("«", "", "»", "").Replace(c)
		want := marked.ReplaceAllString(c, Redacted)
		if got := RedactText(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if again := RedactText(want); again != want {
			t.Errorf("masked again: %s", again)
		}
		var end SQLEnd
		if event, _ := new(Decoder).Decode(new(Redactor).Event(Append(nil, &SQLEnd{Error: text}))); event != nil {
			end = *event.(*SQLEnd)
		}
		if end.Error != want {
			t.Errorf("in an event: %s", end.Error)
		}
	}
}

func TestRedact(t *testing.T) {
	for _, c := range []struct {
		key, value string
		isSecret   bool
	}{
		{"fs.azure.account.key.a.net", "a", true}, {"fs.azure.sas.c.a.net", "a", true}, {"db.pwd", "a", true},
		{"spark.executorEnv.DB_PASS", "a", true}, {"spark.yarn.appMasterEnv.STRIPE_KEY", "a", true}, {"es.net.http.auth.pass", "a", true},
		{"fs.azure.encryption.encoded.client-provided-key.a.net", "a", true}, {"kafka.basic.auth.user.info", "a", true},
		{"spark.executorEnv.STAGE", "a", false}, {"spark.shuffle.sort.bypass", "a", false}, {"JOIN_KEY", "id", false},
		{"my.url", "x://me:p@db", true}, {"my.flags", "a secret", true},
		{"spark.security.credentials.hive.enabled", "false", false}, {"PYTHONPATH", "{{PWD}}/a.zip", false}, {"sort.key", "id", false},
	} {
		if got := Redact(c.key, c.value); (got == Redacted) != c.isSecret {
			t.Errorf("%s=%s gives %s", c.key, c.value, got)
		}
	}
}

func TestTheLatestSecretIsRemembered(t *testing.T) {
	var r Redactor
	for i := range 2 * maxRemembered {
		key := fmt.Sprintf("%016d", i)
		line := Append(nil, &SQLStart{Description: "SELECT '" + key + "'", Plan: &PlanNode{Text: "aes_encrypt(a, '" + key + "')"}})
		if masked := r.Event(line); bytes.Contains(masked, []byte(key)) {
			t.Fatalf("%s", masked)
		}
	}
}

func TestAnyTextLeavesAnEventWhole(t *testing.T) {
	pieces := []string{
		"password", "aes_encrypt", "://", "@", ":", "=", ",", ", GCM, ", "(", ")", "'", `"`, `\`, " ", "\n", "é", "x", "0x6", "{", "}",
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		line := Append(nil, &SQLStart{Description: text, Plan: &PlanNode{Text: text}, Conf: map[string]string{text: text}})
		if masked := new(Redactor).Event(line); !json.Valid(masked) || bytes.Count(masked, []byte("\n")) != 1 {
			t.Fatalf("%s", masked)
		}
		new(Redactor).Event(line[:rapid.IntRange(0, len(line)).Draw(t, "cut")])
	})
}

func TestAStoredLogIsMaskedWhenReadAndWhenExported(t *testing.T) {
	var text []byte
	for _, event := range []Event{
		&Environment{Spark: map[string]string{
			"db.password": "LEAK-from-conf", "my.thing": "LEAK", "spark.app.id": "app-123-4567",
			"spark.redaction.regex": "thing", "spark.redaction.string.regex": `L[E]AK\d|\d{3}-\d{4}`,
		}},
		&ApplicationStart{ID: "app-123-4567"},
		&SQLStart{Description: "SELECT aes_encrypt(a, k), 'LEAK456789abcdef' k; SET my.thing=LEAK", Plan: &PlanNode{
			Text: "aesEncrypt(a#1, 0x4C45414B343536373839616263646566, GCM, ", Metadata: map[string]string{"PushedFilters": "LEAK1"},
		}},
		&JobStart{Properties: map[string]string{"spark.job.description": "count tokens", "fs.s3a.access.key": "LEAK"}},
		&TaskEnd{Reason: EndReason{Kind: "ExceptionFailure", Message: "cannot log in with LEAK-from-conf"}},
	} {
		text = Append(text, event)
	}
	text = append(text, `{"Event":"vendor.Event","options":{"password":"LEAK"}}`+"\n"+`{"Event":"cut","text":"a?token=LEAK`...)
	encoder, _ := zstd.NewWriter(nil)
	logs, err := Find(fstest.MapFS{"app.zstd.inprogress": {Data: encoder.EncodeAll(text, nil)}}, ".")
	if err != nil {
		t.Fatal(err)
	}
	var read []byte
	var exported bytes.Buffer
	if err := NewReader(logs[0]).Read(func(event Event) { read = Append(read, event) }); err != nil {
		t.Fatal(err)
	}
	err = logs[0].Export(func(name string, _ Part) (io.Writer, error) {
		if name != "app.inprogress" {
			t.Errorf("exported as %s", name)
		}
		return &exported, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, got := range []string{string(read), exported.String()} {
		if strings.Contains(got, "LEAK") || strings.Contains(got, "4C45") || strings.Count(got, "app-123-4567") != 2 ||
			!strings.Contains(got, "count tokens") {
			t.Error(got)
		}
	}
}

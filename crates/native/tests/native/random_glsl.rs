//! Random shaders with nothing undefined in them, and nothing that could be rounded in two ways.

use fastrand::Rng;

/// In these tables `@` and a letter stands for a random form from another: see [`Writer::form`]. The first few forms of
/// each have no such parts.
#[rustfmt::skip]
const INTEGERS: (usize, &[&str]) = (14, &[
    "a", "b", "c", "k", "k", "g", "h", "3", "-2", "given.x", "given.y", "int(gl_FragCoord.x)", "int(gl_FragCoord.y)", "p.n",
    "(@i + @i)", "(@i - @i)", "(@i * @i)", "(@i ^ @i)", "(@i & @i)", "(@i | @i)", "(~@i)", "(@i >> (@i & 31))",
    "(@i << (@i & 7))", "(@i / ((@i & 7) + 1))", "(@i / 4)", "((@i & 0xffff) % ((@i & 7) + 1))", "min(@i, @i)", "max(@i, @i)",
    "abs(@i >> 1)", "sign(@i)", "clamp(@i, -9, 9)", "(@b ? @i : @i)", "int(@b)", "int(@u)", "int(@f)", "@v[@x]", "@v.y", "@p",
    "TABLE[@x]", "given[@x]", "int[](@i, 1, @i)[@x]", "total(list)", "total(TABLE)", "total(shared_list)", "bitCount(@i)",
    "findMSB(@i)", "findLSB(@u)", "bitfieldExtract(@i, @i & 15, @i & 15)", "bitfieldReverse(@i)",
]);
#[rustfmt::skip]
const UNSIGNED: (usize, &[&str]) = (3, &[
    "u", "0x9e3779b9u", "7u", "uint(@i)", "(@u * @u)", "(@u / (@u | 1u))", "(@u % (@u | 1u))", "(@u % 8u)", "(@u / 10u)",
    "(@u >> (@i & 31))", "max(@u, @u)", "uint(abs(@f))", "bitfieldInsert(@u, @u, @i & 15, @i & 15)",
]);
/// Each is a small multiple of a half.
#[rustfmt::skip]
const FLOATS: (usize, &[&str]) = (4, &[
    "x", "2.", "-.5", "floor(gl_FragCoord.y)", "float(@i & 15)", "float(@u >> 28)", "mod(floor(@f * @f + @f), 8.)",
    "mod(floor(@f - @f * @f), 4.)", "min(@f, @f)", "(-abs(@f))", "fract(@f)", "step(@f, @f)", "sign(@f)", "ceil(@f)", "trunc(@f)",
    "roundEven(@f)", "mod(floor(dot(m * vec2(@f, x), m[@i & 1] * m)), 16.)", "(@b ? @f : @f)", "m[@i & 1][@i & 1]",
]);
#[rustfmt::skip]
const CONDITIONS: (usize, &[&str]) = (5, &[
    "(given.x > 0)", "(given.z > 0)", "(k == 1)", "(gl_FragCoord.x > 5.)", "((a & 1) == 0)", "(@i < @i)", "(@i >= @i)",
    "((@i & 3) == 0)", "((@i & 3) != 1)", "(@u <= @u)", "(@f > @f)", "(@f == @f)", "(@b && @b)", "(@b || @b)", "(@b ^^ @b)",
    "(!@b)", "(@v == @v)", "any(lessThan(@v, @v))", "(list != shared_list)", "(p == Pair(@i, v))",
]);
const VECTORS: (usize, &[&str]) = (
    3,
    &["v", "v.zxy", "p.v", "ivec3(@i, @v.zx)", "(@v + @v * @i)", "max(@v, @i)", "(@b ? @v : @v)", "rows[@x].v[@x]"],
);
#[rustfmt::skip]
const PLACES: (usize, &[&str]) = (9, &[
    "a", "a", "b", "c", "g", "h", "v.y", "p.n", "list[1]", "v[@x]", "p.v.zyx[@x]", "list[@x]", "shared_list[@x]",
    "rows[@x].n", "rows[@x].v[@x][@x]", "rows[@x].v[2].y", "long_list[@i & 63]",
]);
#[rustfmt::skip]
const STATEMENTS: (usize, &[&str]) = (19, &[
    "@p = @i;", "@p += @i;", "@p ^= @i;", "a = a * 31 + @i;", "@p++;", "u = u * 5u + @u;", "x = @f;", "v.zx = @v.xy;",
    "v *= @v;", "m[@i & 1] = vec2(@f, @f);", "p = Pair(@i, @v);", "rows[@x] = rows[@x];", "list = turned(@b ? list : shared_list);",
    "@c", "@c", "@j", "@j", "if (@b && ++h > 2 || (g += 3) > 9) c++;", "{ int t = a; a = b; b = c; c = t; }",
    "if (@b) { @s }", "if (@b) { @s } else { @s }", "if (@b) { @s } else if (@b) { @s } else { @s }",
    "if (@b) { @s @j }", "{ int t = @i, b = t; @s a += b; }",
    "for (int k = 0; k < 3; k++) { @l }", "for (int k = 0; k < (@i & 3); k++) { @l }", "for (int k = given.x; k > 0; k--, b++) { @l }",
    "{ int k = 0; do { k++; @l } while (k < 3 && @b); }", "{ int k = @i & 3; while (true) { if (k-- == 0) break; @l } }",
    "switch (@i & 3) { case 0: @s case 2: @s break; default: @s }", "switch (@i & 7) { default: @s break; case 1: case 5: @s }",
    "switch (@i & 15) { case 1: a++; break; case 9: b++; break; case 2: return a; case 3: c++; case 4: @s break; case 5: g++; break; \
     case 6: { h++; break; } case 7: a--; default: b--; break; case 8: c--; break; case 0: @j break; case 12: g--; }",
]);
/// `@n` is the number of an earlier function.
const CALLS: [&str; 4] = [
    "{ int t = f@n(@i, v, c, list); @p += t; }",
    "{ int t = f@n(@i, p.v, b, shared_list); a ^= t; }",
    "f@n(k, v, a, list);",
    "{ int at = @i & 1; f@n(a, rows[at].v[2], c, rows[at].list); }",
];

const GLOBALS: &str = "uniform ivec4 given = ivec4(2, -7, 0, 12);
const int TABLE[3] = int[](5, -1, 70000), k = 1;
struct Pair { int n; ivec3 v; };
struct Row { int n; ivec3 v[3]; int list[3]; };
int g, h, shared_list[3], long_list[70];
Row rows[3];
int total(int of[3]) { of[0] += of[1] * 3; return of[0] - of[2]; }
int[3] turned(int of[3]) { return int[](of[2], of[0] + 1, of[1]); }
";
const LOCALS: &str =
    "int b = a + 1; uint u = 77u; float x = 1.5; mat2 m = mat2(1, 2, 0, -1); Pair p = Pair(a, ivec3(k, 2, 3));";
const DIGEST: &str =
    "(a + b * 3 + c * 5 + int(u) + int(2. * x + 6. * m[0].y + 10. * m[1].x) + p.n * 7 + p.v.x - p.v.z)";

/// The first few, or those that `FUZZ_SEEDS` gives as `FIRST..END`.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let chosen = std::env::var("FUZZ_SEEDS").ok();
    let ends = chosen.as_ref().and_then(|range| range.split_once(".."));
    ends.map_or(0..usual, |(first, end)| first.parse().unwrap()..end.parse().unwrap())
}

struct Writer {
    random: Rng,
    /// Whether an index may be out of bounds, which GLSL leaves undefined.
    is_wild: bool,
    functions: usize,
    loops: usize,
}

/// Declarations, and a `main` that sets `o` to whole numbers below 2048.
pub fn shader(seed: u64, is_wild: bool) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), is_wild, functions: 0, loops: 0 };
    let mut text = GLOBALS.to_owned();
    for number in 0..writer.random.usize(1..5) {
        let body = writer.expand("@s @s", 3);
        text += &format!(
            "int f{number}(int a, inout ivec3 v, out int c, inout int list[3]) {{\nc = 2; {LOCALS}\n{body}\nreturn {DIGEST};\n}}\n"
        );
        writer.functions += 1;
    }
    let last = writer.functions - 1;
    text + &format!(
        "void main() {{
g = 1; h = int(gl_FragCoord.y); shared_list = TABLE;
for (int k = 0; k < 70; k++) long_list[k] = k;
for (int k = 0; k < 3; k++) rows[k] = Row(k, ivec3[](ivec3(1), ivec3(k), given.xyz), TABLE);
ivec3 v = ivec3(gl_FragCoord.xy, 4); int c, list[3] = int[](1, h, 3);
int a = f{last}(int(gl_FragCoord.x) + 16 * h, v, c, list);
for (int k = 0; k < 9; k++) g = g * 3 + rows[k / 3].v[k % 3].y + rows[k / 3].list[k % 3] + rows[k % 3].n + long_list[k];
uvec4 all = uvec4(a, c + v.x * 3 + v.y * 5 + v.z * 7, g + h * 9, total(list) + 11 * total(shared_list));
o = vec4((all ^ all >> 11 ^ all >> 22) & 2047u);\n}}\n"
    )
}

impl Writer {
    fn expand(&mut self, form: &str, depth: u32) -> String {
        let mut parts = form.split('@');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| text + &self.form(&part[..1], depth) + &part[1..])
    }

    fn form(&mut self, letter: &str, depth: u32) -> String {
        let (plain, forms) = match letter {
            "i" => INTEGERS,
            "u" => UNSIGNED,
            "f" => FLOATS,
            "b" => CONDITIONS,
            "v" => VECTORS,
            "p" => PLACES,
            "s" => return Vec::from_iter((0..self.random.usize(1..4)).map(|_| self.statement(depth))).join("\n"),
            "l" => {
                self.loops += 1;
                let body = self.form("s", depth);
                self.loops -= 1;
                return body;
            }
            "x" if self.is_wild && self.random.bool() => return self.expand("given.z + @i", depth),
            "x" => return self.expand("(@i & 0xff) % 3", depth),
            "n" => return self.random.usize(..self.functions).to_string(),
            "c" if self.functions == 0 || self.loops > 1 => return self.expand("b -= @i;", depth),
            "c" => (CALLS.len(), &CALLS[..]),
            _ => return self.jump(depth),
        };
        let count = if depth == 0 || self.random.u8(..4) == 0 { plain } else { forms.len() };
        let form = forms[self.random.usize(..count)];
        self.expand(form, depth.saturating_sub(1))
    }

    fn statement(&mut self, depth: u32) -> String {
        let (simple, forms) = STATEMENTS;
        let choice = self.random.usize(..if depth == 0 { simple } else { forms.len() });
        self.expand(forms[choice], if choice < simple { 2 } else { depth - 1 })
    }

    fn jump(&mut self, depth: u32) -> String {
        let jumps = ["if (@b && @b) return @i;", "if (@b) break;", "if (@b) continue;", "break;", "continue;"];
        let choice = self.random.usize(..if self.loops > 0 { jumps.len() } else { 1 });
        self.expand(jumps[choice], depth)
    }
}

use crate::parse;

#[test]
fn runaway_macros_stop_at_a_limit() {
    let doubling = |first: &str| {
        let lines: String = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
        format!("#define M0 {first}\n{lines}M39")
    };
    let nested = format!("#define F(x) x\nint a = {}1{};", "F(".repeat(300), ")".repeat(300));
    for (text, limit) in
        [(doubling(";;;;;;;;"), "1000000 tokens"), (doubling(""), "10000000 steps"), (nested, "limit of 200")]
    {
        let error = parse(&text).unwrap_err();
        assert!(error.message.contains(limit), "{}", error.message);
    }
}

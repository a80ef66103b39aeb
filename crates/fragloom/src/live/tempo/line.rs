//! The even pulse that best fits a row of times.

/// A time that is this many times further from the line than most is left out, as after a stall.
const OUTLIER: f64 = 5.0;

pub struct Line {
    start: f64,
    pub step: f64,
}

impl Line {
    /// There must be two or more.
    pub fn through(times: &[f64]) -> Self {
        let rough = Self::least_squares(times.iter().copied().enumerate());
        let distance = |&(index, time): &(usize, f64)| (time - rough.at(index)).abs();
        let points = times.iter().copied().enumerate();
        let reach = OUTLIER * median(points.clone().map(|point| distance(&point))) + 1e-6;
        Self::least_squares(points.filter(|point| distance(point) <= reach))
    }

    fn least_squares(points: impl Iterator<Item = (usize, f64)>) -> Self {
        let [count, x, y, xx, xy] = points.fold([0.0; 5], |[count, x, y, xx, xy], (index, time)| {
            let index = index as f64;
            [count + 1.0, x + index, y + time, xx + index * index, xy + index * time]
        });
        let step = (count * xy - x * y) / (count * xx - x * x);
        Self { start: (y - step * x) / count, step }
    }

    pub fn at(&self, index: usize) -> f64 {
        self.start + self.step * index as f64
    }
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

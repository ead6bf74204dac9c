const FIRST_DELAY = 500;

export const delay = (attempt) => FIRST_DELAY * 2 ** attempt;

export async function retry(charge, attempt = 0) {
  try {
    return await charge();
  } catch (error) {
    if (!(attempt < 10)) throw error;
    await new Promise((resume) => setTimeout(resume, delay(attempt + 1)));
    return retry(charge, attempt + 1);
  }
}
